//! File notifications on Windows, where a directory's watch covers the files in it.
//!
//! A write to a file that stays open may be reported late. The caller's timeout then finds it.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::fs::Metadata;
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Foundation::{FALSE, HANDLE, INVALID_HANDLE_VALUE, WAIT_FAILED};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_NOTIFY_CHANGE, FILE_NOTIFY_CHANGE_DIR_NAME, FILE_NOTIFY_CHANGE_FILE_NAME,
    FILE_NOTIFY_CHANGE_LAST_WRITE, FILE_NOTIFY_CHANGE_SIZE, FindCloseChangeNotification,
    FindFirstChangeNotificationW, FindNextChangeNotification,
};
use windows_sys::Win32::System::Threading::{INFINITE, WaitForMultipleObjects};

use crate::os::windows::kernel;

const CHANGES: FILE_NOTIFY_CHANGE = FILE_NOTIFY_CHANGE_FILE_NAME
    | FILE_NOTIFY_CHANGE_DIR_NAME
    | FILE_NOTIFY_CHANGE_SIZE
    | FILE_NOTIFY_CHANGE_LAST_WRITE;

/// One call waits for at most this many handles.
const MAX_DIRECTORIES: usize = 64;

/// The value of a notification handle. A handle may be used from any thread.
pub type Watch = usize;

pub struct Watcher(RefCell<Vec<Watch>>);

/// A value that changes when the directory needs a new watch. Its identity is enough here.
pub fn generation(_directory: &Metadata) -> Option<SystemTime> {
    None
}

impl Watcher {
    pub fn new() -> Option<Self> {
        Some(Self(RefCell::default()))
    }

    /// `already_watched` is the number of other directories that have a watch.
    pub fn watch(&self, directory: &Path, already_watched: usize) -> Option<Watch> {
        if already_watched >= MAX_DIRECTORIES {
            return None;
        }
        let directory = kernel::wide(directory);
        // SAFETY: the path ends in a NUL.
        let handle = unsafe { FindFirstChangeNotificationW(directory.as_ptr(), FALSE, CHANGES) };
        if handle == INVALID_HANDLE_VALUE {
            return None;
        }
        self.0.borrow_mut().push(handle as Watch);
        Some(handle as Watch)
    }

    pub fn unwatch(&self, watch: Watch) {
        self.0.borrow_mut().retain(|other| *other != watch);
        // SAFETY: the handle is open, and no longer in the list.
        unsafe { FindCloseChangeNotification(watch as HANDLE) };
    }

    /// Waits for a change, and says whether one came in time.
    pub fn wait(&self, timeout: Duration) -> bool {
        let watches = self.0.borrow();
        let count = watches.len() as u32;
        let millis = timeout
            .as_micros()
            .div_ceil(1000)
            .min((INFINITE - 1).into()) as u32;
        // SAFETY: the list has `count` open handles.
        let index =
            unsafe { WaitForMultipleObjects(count, watches.as_ptr().cast(), FALSE, millis) };
        // The call fails at once if there is nothing to wait for.
        if index == WAIT_FAILED {
            thread::sleep(timeout);
        }
        let Some(&changed) = watches.get(index as usize) else {
            return false;
        };
        // SAFETY: the handle is open.
        unsafe { FindNextChangeNotification(changed as HANDLE) };
        true
    }

    /// Discards the changes that have been reported so far.
    pub fn drain(&self) {
        for _ in 0..MAX_DIRECTORIES {
            if !self.wait(Duration::ZERO) {
                break;
            }
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        for watch in self.0.take() {
            self.unwatch(watch);
        }
    }
}
