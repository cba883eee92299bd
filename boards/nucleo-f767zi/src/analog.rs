//! Sticks, wheels and pedals on the Arduino header's six analog pins, which ADC3 reaches.

use embassy_stm32::Peri;
use embassy_stm32::adc::{Adc, AdcChannel, AnyAdcChannel, SampleTime};
use embassy_stm32::peripherals::{ADC3, PA3, PC0, PC3, PF3, PF5, PF10};
use static_cell::StaticCell;
use tickstep_cabinet::{Analog, Converter};
use tickstep_parts::{AnalogPin, AxisPins};

/// PA3, for [`Options::axes`](crate::Options::axes).
pub const A0: AnalogPin = AnalogPin::new(0);
/// PC0.
pub const A1: AnalogPin = AnalogPin::new(1);
/// PC3.
pub const A2: AnalogPin = AnalogPin::new(2);
/// PF3.
pub const A3: AnalogPin = AnalogPin::new(3);
/// PF5.
pub const A4: AnalogPin = AnalogPin::new(4);
/// PF10.
pub const A5: AnalogPin = AnalogPin::new(5);

/// About 5 µs, in which a potentiometer of 10 kΩ charges the converter many times over.
const SAMPLE_TIME: SampleTime = SampleTime::CYCLES144;

type Pin<P> = Peri<'static, P>;
type Header = (Pin<PA3>, Pin<PC0>, Pin<PC3>, Pin<PF3>, Pin<PF5>, Pin<PF10>);

struct Inputs {
    converter: Adc<'static, ADC3>,
    channels: [AnyAdcChannel<'static, ADC3>; 6],
    wiring: AxisPins,
}

pub(crate) fn start(
    converter: Peri<'static, ADC3>,
    pins: Header,
    wiring: AxisPins,
) -> &'static mut Analog<dyn Converter> {
    static ANALOG: StaticCell<Analog<Inputs>> = StaticCell::new();
    let channels = [
        pins.0.degrade_adc(),
        pins.1.degrade_adc(),
        pins.2.degrade_adc(),
        pins.3.degrade_adc(),
        pins.4.degrade_adc(),
        pins.5.degrade_adc(),
    ];
    ANALOG.init(Analog::new(Inputs { converter: Adc::new(converter), channels, wiring }))
}

impl Converter for Inputs {
    fn is_wired(&self, seat: usize, axis: usize) -> bool {
        self.wiring[seat][axis].is_some()
    }

    fn convert(&mut self, seat: usize, axis: usize) -> Option<u16> {
        let channel = self.channels.get_mut(self.wiring[seat][axis]?.index())?;
        Some(self.converter.blocking_read(channel, SAMPLE_TIME))
    }
}
