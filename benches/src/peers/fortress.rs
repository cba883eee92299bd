//! fortress-rollback, with the codec of its own UDP socket.

use super::{Crowd, PREDICTION_WINDOW, PeerSession, Socket, Table};
use anyhow::{Context, Result, bail};
use fortress_rollback::network::codec;
use fortress_rollback::{
    DesyncDetection, FortressEvent, FortressRequest, Message, NonBlockingSocket, P2PSession,
    PlayerHandle, SessionBuilder, SessionState,
};

pub struct Fortress(P2PSession<Types>);

struct Types;

impl fortress_rollback::Config for Types {
    type Input = u16;
    type State = Crowd;
    type Address = u8;
}

struct Codec {
    socket: Socket,
    buffer: [u8; 4096],
}

impl NonBlockingSocket<u8> for Codec {
    fn send_to(&mut self, message: &Message, to: &u8) {
        let len = codec::encode_into(message, &mut self.buffer).expect("a message fits");
        self.socket.send(*to, &self.buffer[..len]);
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        let mut messages = Vec::new();
        while let Some((from, datagram)) = self.socket.receive(&mut self.buffer) {
            let (message, _) = codec::decode_message(datagram).expect("the link damages nothing");
            messages.push((from, message));
        }
        messages
    }
}

impl PeerSession for Fortress {
    fn start(local: u8, cabinets: u8, interval: Option<u32>, socket: Socket) -> Result<Self> {
        let detection =
            interval.map_or(DesyncDetection::Off, |interval| DesyncDetection::On { interval });
        let mut builder = SessionBuilder::new()
            .with_num_players(cabinets.into())?
            .with_max_prediction_window(PREDICTION_WINDOW)
            .with_desync_detection_mode(detection);
        for number in 0..cabinets {
            builder = match number == local {
                true => builder.add_local_player(number.into())?,
                false => builder.add_remote_player(number.into(), number)?,
            };
        }
        Ok(Self(builder.start_p2p_session(Codec { socket, buffer: [0; 4096] })?))
    }

    fn tick(&mut self, local: u8, input: u16, table: &mut Table) -> Result<bool> {
        for event in self.0.events() {
            if let FortressEvent::DesyncDetected { .. } | FortressEvent::Disconnected { .. } = event
            {
                bail!("fortress-rollback reports a desync or a disconnection");
            }
        }
        // Once running, `advance_frame` polls by itself.
        if self.0.current_state() != SessionState::Running {
            self.0.poll_remote_clients();
            return Ok(false);
        }
        self.0.add_local_input(PlayerHandle::new(local.into()), input)?;
        for request in self.0.advance_frame()? {
            match request {
                FortressRequest::SaveGameState { cell, frame } => {
                    let (state, checksum) = table.save(frame.as_i32());
                    cell.save(frame, state, checksum);
                }
                FortressRequest::LoadGameState { cell, .. } => {
                    table.load(&*cell.data().context("fortress-rollback has lost a state")?);
                }
                FortressRequest::AdvanceFrame { inputs } => {
                    table.step(inputs.iter().map(|it| it.0))
                }
            }
        }
        Ok(true)
    }

    fn frames(&self) -> (u32, u32) {
        (self.0.current_frame().as_i32() as u32, (self.0.confirmed_frame().as_i32() + 1) as u32)
    }

    fn is_ahead(&self) -> bool {
        self.0.frames_ahead() > 0
    }
}
