//! ggrs, with the codec of its own UDP socket.

use super::{Crowd, PREDICTION_WINDOW, PeerSession, Socket, Table};
use anyhow::{Context, Result, bail};
use ggrs::{
    DesyncDetection, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType,
    PredictRepeatLast, SessionBuilder, SessionState,
};

pub struct Ggrs(P2PSession<Types>);

struct Types;

impl ggrs::Config for Types {
    type Input = u16;
    type InputPredictor = PredictRepeatLast;
    type State = Crowd;
    type Address = u8;
}

struct Codec {
    socket: Socket,
    buffer: [u8; 4096],
}

impl NonBlockingSocket<u8> for Codec {
    fn send_to(&mut self, message: &Message, to: &u8) {
        self.socket.send(*to, &bincode::serialize(message).expect("a message can be encoded"));
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        let mut messages = Vec::new();
        while let Some((from, datagram)) = self.socket.receive(&mut self.buffer) {
            messages
                .push((from, bincode::deserialize(datagram).expect("the link damages nothing")));
        }
        messages
    }
}

impl PeerSession for Ggrs {
    fn start(local: u8, cabinets: u8, interval: Option<u32>, socket: Socket) -> Result<Self> {
        let detection =
            interval.map_or(DesyncDetection::Off, |interval| DesyncDetection::On { interval });
        let mut builder = SessionBuilder::new()
            .with_num_players(cabinets.into())?
            .with_max_prediction_window(PREDICTION_WINDOW)
            .with_desync_detection_mode(detection);
        for number in 0..cabinets {
            let player =
                if number == local { PlayerType::Local } else { PlayerType::Remote(number) };
            builder = builder.add_player(player, number.into())?;
        }
        Ok(Self(builder.start_p2p_session(Codec { socket, buffer: [0; 4096] })?))
    }

    fn tick(&mut self, local: u8, input: u16, table: &mut Table) -> Result<bool> {
        for event in self.0.events() {
            if let GgrsEvent::DesyncDetected { .. } | GgrsEvent::Disconnected { .. } = event {
                bail!("ggrs reports a desync or a disconnection");
            }
        }
        // Once running, `advance_frame` polls by itself.
        if self.0.current_state() != SessionState::Running {
            self.0.poll_remote_clients();
            return Ok(false);
        }
        self.0.add_local_input(local.into(), input)?;
        for request in self.0.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let (state, checksum) = table.save(frame);
                    cell.save(frame, state, checksum);
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    table.load(&*cell.data().context("ggrs asks for a state that it has not got")?);
                }
                GgrsRequest::AdvanceFrame { inputs } => table.step(inputs.iter().map(|it| it.0)),
            }
        }
        Ok(true)
    }

    fn frames(&self) -> (u32, u32) {
        (self.0.current_frame() as u32, (self.0.confirmed_frame() + 1) as u32)
    }

    fn is_ahead(&self) -> bool {
        self.0.frames_ahead() > 0
    }
}
