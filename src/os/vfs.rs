//! A virtual file system (VFS) through which SQLite queries bytes that we fetch for it.
//!
//! SQLite gets no real file, so it can neither lock nor write one.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{Arc, Once};
use std::{io, mem, ptr, slice};

use rusqlite::{Connection, OpenFlags, ffi};

const VFS_NAME: &CStr = c"squadrant";

/// A database as it was at one moment.
pub trait DatabaseImage: Send + Sync {
    fn size(&self) -> u64;

    /// Fills `buffer` as far as the image goes, and returns the number of bytes filled.
    fn read(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

thread_local! {
    /// Carries the image through SQLite, from `connect` to `open`.
    static IMAGE_TO_OPEN: Cell<Option<Arc<dyn DatabaseImage>>> = const { Cell::new(None) };
}

/// Opens a read-only connection to the image.
pub fn connect(image: Arc<dyn DatabaseImage>) -> rusqlite::Result<Connection> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(register);
    IMAGE_TO_OPEN.set(Some(image));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags_and_vfs("image", flags, VFS_NAME);
    // The image is still there if SQLite failed before it called `open`.
    IMAGE_TO_OPEN.set(None);
    connection
}

/// Registers a copy of the system's VFS, which keeps its clock but none of its access to files.
fn register() {
    // SAFETY: a null name asks for the default VFS, which is static, or null if SQLite can't start.
    let Some(system) = (unsafe { ffi::sqlite3_vfs_find(ptr::null()).as_ref() }) else {
        return;
    };
    let vfs = ffi::sqlite3_vfs {
        zName: VFS_NAME.as_ptr(),
        szOsFile: size_of::<ImageFile>() as c_int,
        pNext: ptr::null_mut(),
        xOpen: Some(open),
        xDelete: Some(delete),
        xAccess: Some(access),
        xFullPathname: Some(full_path_name),
        ..*system
    };
    let make_default = 0;
    // SAFETY: the VFS is complete, and is never freed.
    unsafe { ffi::sqlite3_vfs_register(Box::into_raw(Box::new(vfs)), make_default) };
}

/// An open file as SQLite sees it: the table of methods first, and then our own data.
#[repr(C)]
struct ImageFile {
    base: ffi::sqlite3_file,
    image: Arc<dyn DatabaseImage>,
}

static METHODS: ffi::sqlite3_io_methods = ffi::sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(succeed),
    xFileSize: Some(file_size),
    xLock: Some(succeed),
    xUnlock: Some(succeed),
    xFileControl: Some(file_control),
    xDeviceCharacteristics: Some(device_characteristics),
    // SAFETY: the other methods are optional, and zero is `None`.
    ..unsafe { mem::zeroed() }
};

/// Opens the database, and empties [`IMAGE_TO_OPEN`]. So any later call, for a journal or a
/// temporary file, fails.
unsafe extern "C" fn open(
    _: *mut ffi::sqlite3_vfs,
    _: *const c_char,
    file: *mut ffi::sqlite3_file,
    _: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `file` has `szOsFile` bytes, aligned for pointers, and `granted` is null or valid.
    unsafe {
        let Some(image) = IMAGE_TO_OPEN.take() else {
            (*file).pMethods = ptr::null();
            return ffi::SQLITE_CANTOPEN;
        };
        file.cast::<ImageFile>().write(ImageFile {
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
    // SAFETY: `open` wrote an `ImageFile` there, and SQLite closes it once.
    unsafe { file.cast::<ImageFile>().drop_in_place() };
    ffi::SQLITE_OK
}

unsafe extern "C" fn read(
    file: *mut ffi::sqlite3_file,
    to: *mut c_void,
    count: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: `open` wrote an `ImageFile` there.
    let image = unsafe { &(*file.cast::<ImageFile>()).image };
    // SAFETY: `to` has room for `count` bytes, which are set before the slice is made.
    let buffer = unsafe {
        to.write_bytes(0, count as usize);
        slice::from_raw_parts_mut(to.cast::<u8>(), count as usize)
    };
    match image.read(buffer, offset as u64) {
        Ok(filled) if filled == buffer.len() => ffi::SQLITE_OK,
        Ok(_) => ffi::SQLITE_IOERR_SHORT_READ,
        Err(_) => ffi::SQLITE_IOERR_READ,
    }
}

unsafe extern "C" fn file_size(file: *mut ffi::sqlite3_file, size: *mut i64) -> c_int {
    // SAFETY: `open` wrote an `ImageFile` there, and `size` is valid.
    unsafe { *size = (*file.cast::<ImageFile>()).image.size() as i64 };
    ffi::SQLITE_OK
}

/// Says of every file that it doesn't exist.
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

/// Answers with a fixed name, since the image has no path.
unsafe extern "C" fn full_path_name(
    _: *mut ffi::sqlite3_vfs,
    _: *const c_char,
    _: c_int,
    to: *mut c_char,
) -> c_int {
    // SAFETY: `to` has room for a whole path.
    unsafe { to.copy_from(VFS_NAME.as_ptr(), VFS_NAME.count_bytes() + 1) };
    ffi::SQLITE_OK
}

/// SQLite looks for neither a journal nor a write-ahead log beside a file that can't change.
extern "C" fn device_characteristics(_: *mut ffi::sqlite3_file) -> c_int {
    ffi::SQLITE_IOCAP_IMMUTABLE
}

extern "C" fn file_control(_: *mut ffi::sqlite3_file, _: c_int, _: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}

extern "C" fn succeed(_: *mut ffi::sqlite3_file, _: c_int) -> c_int {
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
