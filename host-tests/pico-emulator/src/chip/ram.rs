//! The 264 KiB of SRAM. No access waits for another.

pub(crate) const RAM: u32 = 0x2000_0000;
pub(crate) const RAM_BYTES: usize = 264 * 1024;

/// What every byte holds when the power comes on. It is not zero, so that reading too early shows.
const UNTOUCHED: u8 = 0xa5;

pub(crate) struct Ram(Box<[u8; RAM_BYTES]>);

impl Ram {
    pub fn new() -> Self {
        Self(vec![UNTOUCHED; RAM_BYTES].try_into().expect("it has that length"))
    }

    #[inline(always)]
    pub fn bytes(&self, address: u32, length: usize) -> Option<&[u8]> {
        let start = address.wrapping_sub(RAM) as usize;
        self.0.get(start..start.saturating_add(length))
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self, address: u32, length: usize) -> Option<&mut [u8]> {
        let start = address.wrapping_sub(RAM) as usize;
        self.0.get_mut(start..start.saturating_add(length))
    }

    pub fn word(&self, address: u32) -> Option<u32> {
        Some(u32::from_le_bytes(self.bytes(address, 4)?.try_into().ok()?))
    }

    /// How far below `top` the lowest byte is that was written, from `bottom` up.
    pub fn touched_below(&self, top: u32, bottom: u32) -> u32 {
        let stack = self.bytes(bottom, top.saturating_sub(bottom) as usize).unwrap_or_default();
        stack.iter().skip_while(|&&byte| byte == UNTOUCHED).count() as u32
    }

    /// Empties the first up channel of the RTT control block at `control`, if that is set up.
    pub fn drain_rtt(&mut self, control: u32) -> Option<Vec<u8>> {
        self.bytes(control, 10).filter(|id| id == b"SEGGER RTT")?;
        let [buffer, size, written, read] = [28, 32, 36, 40].map(|at| self.word(control + at));
        let ring = self.bytes(buffer?, size? as usize)?;
        let (end, start) = (written? as usize, read? as usize);
        let log = match start <= end {
            true => ring.get(start..end)?.to_vec(),
            false => [ring.get(start..)?, ring.get(..end)?].concat(),
        };
        self.bytes_mut(control + 40, 4)?.copy_from_slice(&written?.to_le_bytes());
        Some(log)
    }
}
