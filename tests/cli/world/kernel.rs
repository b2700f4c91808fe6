//! What the system says of a process, found without the program's help.

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
#[cfg(windows)]
pub use windows::*;

/// How `ps -o lstart` writes a time.
pub const LSTART: &str = "%a %b %e %H:%M:%S %Y";

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;
    use std::time::Duration;

    use jiff::Timestamp;
    use nix::time::ClockId;

    fn stat_field(pid: u32, number: usize) -> Option<String> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        Some(
            stat.rsplit_once(") ")?
                .1
                .split(' ')
                .nth(number - 3)?
                .to_owned(),
        )
    }

    pub fn state(pid: u32) -> Option<String> {
        stat_field(pid, 3)
    }

    /// Claude's `procStart`: hundredths of a second since the boot.
    pub fn proc_start(pid: u32) -> String {
        stat_field(pid, 22).unwrap()
    }

    pub fn started(pid: u32) -> Timestamp {
        let booted = Timestamp::now() - Duration::from(ClockId::CLOCK_BOOTTIME.now().unwrap());
        booted + Duration::from_millis(proc_start(pid).parse::<u64>().unwrap() * 10)
    }

    /// Claude's `pidDomain` here, and some that are elsewhere.
    pub fn pid_domains() -> (String, Vec<String>) {
        let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
        let (machine, namespace) = (machine.trim(), fs::read_link("/proc/self/ns/pid").unwrap());
        let elsewhere = vec![format!("linux:{machine}:pid:[1]"), "darwin".into()];
        (
            format!("linux:{machine}:{}", namespace.display()),
            elsewhere,
        )
    }
}

#[cfg(target_os = "macos")]
mod macos {
    use std::process::Command;

    use jiff::Timestamp;
    use nix::libc;

    fn ps(pid: u32, field: &str) -> String {
        let mut ps = Command::new("/bin/ps");
        ps.env_clear()
            .env("TZ", "UTC")
            .args(["-o", &format!("{field}="), "-p", &pid.to_string()]);
        String::from_utf8(ps.output().unwrap().stdout)
            .unwrap()
            .trim()
            .to_owned()
    }

    pub fn state(pid: u32) -> Option<String> {
        ps(pid, "state").chars().next().map(String::from)
    }

    /// Claude's `procStart`: a date in UTC.
    pub fn proc_start(pid: u32) -> String {
        ps(pid, "lstart")
    }

    /// `ps` gives only whole seconds, and the tests date files within a second of the start.
    #[allow(unsafe_code)]
    pub fn started(pid: u32) -> Timestamp {
        // SAFETY: the struct holds only integers.
        let mut info: libc::proc_bsdinfo = unsafe { std::mem::zeroed() };
        let size = size_of_val(&info) as i32;
        let buffer = (&raw mut info).cast();
        // SAFETY: the call is given the buffer's size.
        let filled =
            unsafe { libc::proc_pidinfo(pid as i32, libc::PROC_PIDTBSDINFO, 0, buffer, size) };
        assert_eq!(filled, size, "no process has the pid {pid}");
        let micros = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
        Timestamp::from_microsecond(micros as i64).unwrap()
    }

    /// Claude's `pidDomain` here, and some that are elsewhere.
    pub fn pid_domains() -> (String, Vec<String>) {
        ("darwin".into(), vec!["linux::pid:[1]".into()])
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod windows {
    use std::time::Duration;

    use jiff::Timestamp;
    use windows_sys::Win32::Foundation::{CloseHandle, FALSE, FILETIME, WAIT_TIMEOUT};
    use windows_sys::Win32::System::Threading::{
        GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
        WaitForSingleObject,
    };

    /// When a process was created, and whether it still runs.
    fn ask(pid: u32) -> (u64, bool) {
        let [mut created, mut ended, mut system, mut user] = [FILETIME::default(); 4];
        // SAFETY: the calls fill the four times, and fail for a null handle.
        let is_running = unsafe {
            let process = OpenProcess(
                PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE,
                FALSE,
                pid,
            );
            GetProcessTimes(process, &mut created, &mut ended, &mut system, &mut user);
            let is_running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
            CloseHandle(process);
            is_running
        };
        let created = u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime);
        (created, is_running)
    }

    /// An ended process counts as a zombie.
    pub fn state(pid: u32) -> Option<String> {
        let (_, is_running) = ask(pid);
        Some(if is_running { "R" } else { "Z" }.to_owned())
    }

    /// Claude's `procStart`: a `FILETIME`.
    pub fn proc_start(pid: u32) -> String {
        ask(pid).0.to_string()
    }

    pub fn started(pid: u32) -> Timestamp {
        let epoch: Timestamp = "1601-01-01T00:00:00Z".parse().unwrap();
        epoch + Duration::from_micros(ask(pid).0 / 10)
    }

    /// Claude's `pidDomain` here, and some that are elsewhere.
    pub fn pid_domains() -> (String, Vec<String>) {
        let host = std::env::var("COMPUTERNAME").unwrap().to_lowercase();
        let elsewhere = vec![format!("win32:{host}2"), "linux::pid:[1]".into()];
        (format!("win32:{host}"), elsewhere)
    }
}
