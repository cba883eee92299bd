//! Memory-mapped registers.

/// A 32-bit device register.
#[derive(Clone, Copy)]
pub(crate) struct Register(usize);

impl Register {
    /// # Safety
    /// `address` must be a register of a device that cannot write to memory.
    pub(crate) const unsafe fn at(address: usize) -> Self {
        Self(address)
    }

    pub(crate) fn read(self) -> u32 {
        // SAFETY: the address is a register, as promised to `at`.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    pub(crate) fn write(self, value: u32) {
        // SAFETY: the address is a register that cannot affect memory, as promised to `at`.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }
}
