//! Three 74HC165s in a chain, whose inputs are pulled up and closed to ground.

#[derive(Default)]
pub(crate) struct ShiftRegisters {
    closed: u32,
    /// Bit 0 is at the output. Open switches follow the last one.
    held: u32,
}

impl ShiftRegisters {
    pub fn set(&mut self, closed: u32) {
        self.closed = closed & 0xff_ffff;
    }

    pub fn load(&mut self) {
        self.held = self.closed;
    }

    pub fn shift(&mut self) {
        self.held >>= 1;
    }

    pub fn output(&self) -> bool {
        self.held & 1 == 0
    }
}
