//! The host's files, through four functions that `tickstep crosscheck` gives a WebAssembly module.

use core::ffi::CStr;

mod host {
    // A negative result is a failure.
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub fn open(name: *const u8, length: usize, create: bool) -> i32;
        pub fn read_at(file: i32, offset: usize, buffer: *mut u8, length: usize) -> isize;
        pub fn write_all(file: i32, bytes: *const u8, length: usize) -> isize;
        pub safe fn finish(status: i32) -> !;
    }
}

pub(crate) fn exit(status: i32) -> ! {
    host::finish(status)
}

pub(crate) struct File(i32);

impl File {
    pub(crate) fn open(name: &CStr) -> Option<Self> {
        Self::new(name, false)
    }

    pub(crate) fn create(name: &CStr) -> Option<Self> {
        Self::new(name, true)
    }

    fn new(name: &CStr, create: bool) -> Option<Self> {
        // SAFETY: the host reads only the name's bytes.
        let file = unsafe { host::open(name.as_ptr().cast(), name.count_bytes(), create) };
        (file >= 0).then_some(Self(file))
    }

    /// Fills `buffer`, or as much of it as the file has. Returns how much that is.
    pub(crate) fn read_at(&mut self, offset: usize, buffer: &mut [u8]) -> Option<usize> {
        // SAFETY: the host writes only within the buffer.
        unsafe { host::read_at(self.0, offset, buffer.as_mut_ptr(), buffer.len()) }.try_into().ok()
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Option<()> {
        // SAFETY: the host reads only these bytes.
        (unsafe { host::write_all(self.0, bytes.as_ptr(), bytes.len()) } >= 0).then_some(())
    }
}
