//! Lets SQLite query bytes that we fetch for it. It gets no file, so it can neither lock nor write one.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{Arc, Once};
use std::{io, mem, ptr, slice};

use rusqlite::{Connection, OpenFlags, ffi};

const NAME: &CStr = c"squadrant";

/// A database as it was at one moment.
pub trait Image: Send + Sync {
    fn size(&self) -> u64;

    /// Fills `buffer` as far as the image goes, and says how far that is.
    fn read(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

thread_local! {
    /// Carries the image through SQLite, from `connect` to `open`.
    static OPENING: Cell<Option<Arc<dyn Image>>> = const { Cell::new(None) };
}

pub fn connect(image: Arc<dyn Image>) -> rusqlite::Result<Connection> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(register);
    OPENING.set(Some(image));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags_and_vfs("image", flags, NAME);
    OPENING.take();
    connection
}

/// The system's own layer lends its clock. All that touches a file is replaced.
fn register() {
    // SAFETY: a null name asks for the default layer, which is static, or null if SQLite can't start.
    let Some(system) = (unsafe { ffi::sqlite3_vfs_find(ptr::null()).as_ref() }) else {
        return;
    };
    let layer = ffi::sqlite3_vfs {
        zName: NAME.as_ptr(),
        szOsFile: size_of::<Handle>() as c_int,
        pNext: ptr::null_mut(),
        xOpen: Some(open),
        xDelete: Some(delete),
        xAccess: Some(access),
        xFullPathname: Some(full_name),
        ..*system
    };
    // SAFETY: the layer is complete, and is never freed.
    unsafe { ffi::sqlite3_vfs_register(Box::into_raw(Box::new(layer)), 0) };
}

/// What SQLite takes for an open file.
#[repr(C)]
struct Handle {
    base: ffi::sqlite3_file,
    image: Arc<dyn Image>,
}

static METHODS: ffi::sqlite3_io_methods = ffi::sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(do_nothing),
    xFileSize: Some(size),
    xLock: Some(do_nothing),
    xUnlock: Some(do_nothing),
    xFileControl: Some(control),
    xDeviceCharacteristics: Some(characteristics),
    // SAFETY: the other methods are optional, and zero is `None`.
    ..unsafe { mem::zeroed() }
};

/// Only the database opens: a journal or a temporary file finds no image.
unsafe extern "C" fn open(
    _: *mut ffi::sqlite3_vfs,
    _: *const c_char,
    file: *mut ffi::sqlite3_file,
    _: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `file` has `szOsFile` bytes, aligned for pointers, and `granted` is null or valid.
    unsafe {
        let Some(image) = OPENING.take() else {
            (*file).pMethods = ptr::null();
            return ffi::SQLITE_CANTOPEN;
        };
        file.cast::<Handle>().write(Handle {
            base: ffi::sqlite3_file { pMethods: &METHODS },
            image,
        });
        if let Some(granted) = granted.as_mut() {
            *granted = ffi::SQLITE_OPEN_READONLY;
        }
    }
    ffi::SQLITE_OK
}

unsafe extern "C" fn close(file: *mut ffi::sqlite3_file) -> c_int {
    // SAFETY: `open` wrote a handle there, and SQLite closes it once.
    unsafe { file.cast::<Handle>().drop_in_place() };
    ffi::SQLITE_OK
}

unsafe extern "C" fn read(
    file: *mut ffi::sqlite3_file,
    to: *mut c_void,
    count: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: `open` wrote a handle there, and `to` has room for `count` bytes, which are set before use.
    let (handle, buffer) = unsafe {
        to.write_bytes(0, count as usize);
        (
            &*file.cast::<Handle>(),
            slice::from_raw_parts_mut(to.cast::<u8>(), count as usize),
        )
    };
    match handle.image.read(buffer, offset as u64) {
        Ok(filled) if filled == buffer.len() => ffi::SQLITE_OK,
        Ok(_) => ffi::SQLITE_IOERR_SHORT_READ,
        Err(_) => ffi::SQLITE_IOERR_READ,
    }
}

unsafe extern "C" fn size(file: *mut ffi::sqlite3_file, size: *mut i64) -> c_int {
    // SAFETY: `open` wrote a handle there, and `size` is valid.
    unsafe { *size = (*file.cast::<Handle>()).image.size() as i64 };
    ffi::SQLITE_OK
}

unsafe extern "C" fn access(
    _: *mut ffi::sqlite3_vfs,
    _: *const c_char,
    _: c_int,
    exists: *mut c_int,
) -> c_int {
    // SAFETY: `exists` is valid.
    unsafe { *exists = 0 };
    ffi::SQLITE_OK
}

unsafe extern "C" fn full_name(
    _: *mut ffi::sqlite3_vfs,
    _: *const c_char,
    _: c_int,
    to: *mut c_char,
) -> c_int {
    // SAFETY: `to` has room for a whole path.
    unsafe { to.copy_from(NAME.as_ptr(), NAME.count_bytes() + 1) };
    ffi::SQLITE_OK
}

/// SQLite looks for neither a journal nor a write-ahead log beside a file that can't change.
extern "C" fn characteristics(_: *mut ffi::sqlite3_file) -> c_int {
    ffi::SQLITE_IOCAP_IMMUTABLE
}

extern "C" fn control(_: *mut ffi::sqlite3_file, _: c_int, _: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}

extern "C" fn do_nothing(_: *mut ffi::sqlite3_file, _: c_int) -> c_int {
    ffi::SQLITE_OK
}

extern "C" fn write(_: *mut ffi::sqlite3_file, _: *const c_void, _: c_int, _: i64) -> c_int {
    ffi::SQLITE_READONLY
}

extern "C" fn truncate(_: *mut ffi::sqlite3_file, _: i64) -> c_int {
    ffi::SQLITE_READONLY
}

extern "C" fn delete(_: *mut ffi::sqlite3_vfs, _: *const c_char, _: c_int) -> c_int {
    ffi::SQLITE_READONLY
}
