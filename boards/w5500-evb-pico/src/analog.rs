//! Sticks, wheels and pedals on the three pins of the converter.

use embassy_rp::Peri;
use embassy_rp::adc::{Adc, Blocking, Channel, Config};
use embassy_rp::gpio::Pull;
use embassy_rp::peripherals::{ADC, PIN_26, PIN_27, PIN_28};
use static_cell::StaticCell;
use tickstep_cabinet::{Analog, Converter};
use tickstep_parts::{AnalogPin, AxisPins};

/// ADC0, for [`Options::axes`](crate::Options::axes).
pub const GPIO26: AnalogPin = AnalogPin::new(0);
/// ADC1.
pub const GPIO27: AnalogPin = AnalogPin::new(1);
/// ADC2.
pub const GPIO28: AnalogPin = AnalogPin::new(2);

struct Inputs {
    converter: Adc<'static, Blocking>,
    channels: [Channel<'static>; 3],
    wiring: AxisPins,
}

pub(crate) fn start(
    converter: Peri<'static, ADC>,
    pins: (Peri<'static, PIN_26>, Peri<'static, PIN_27>, Peri<'static, PIN_28>),
    wiring: AxisPins,
) -> &'static mut Analog<dyn Converter> {
    static ANALOG: StaticCell<Analog<Inputs>> = StaticCell::new();
    let channels = [
        Channel::new_pin(pins.0, Pull::None),
        Channel::new_pin(pins.1, Pull::None),
        Channel::new_pin(pins.2, Pull::None),
    ];
    let converter = Adc::new_blocking(converter, Config::default());
    ANALOG.init(Analog::new(Inputs { converter, channels, wiring }))
}

impl Converter for Inputs {
    fn is_wired(&self, seat: usize, axis: usize) -> bool {
        self.wiring[seat][axis].is_some()
    }

    fn convert(&mut self, seat: usize, axis: usize) -> Option<u16> {
        let channel = self.channels.get_mut(self.wiring[seat][axis]?.index())?;
        self.converter.blocking_read(channel).ok()
    }
}
