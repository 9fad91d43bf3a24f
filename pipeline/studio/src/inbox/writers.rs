//! Asks the operating system whether some program has a file open for writing.

use std::{fs, path::Path};

#[cfg(unix)]
pub(super) fn any_has_a_writer(files: &[&Path]) -> bool {
    if cfg!(target_os = "linux") { proc_shows_a_writer(files) } else { lsof_shows_a_writer(files) }
}

#[cfg(windows)]
pub(super) fn any_has_a_writer(files: &[&Path]) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_WITH_READERS: u32 = 1;
    files.iter().any(|file| fs::File::options().read(true).share_mode(SHARE_WITH_READERS).open(file).is_err())
}

#[cfg(unix)]
fn proc_shows_a_writer(files: &[&Path]) -> bool {
    use std::os::unix::fs::PermissionsExt;
    // The link of a descriptor that is open for writing has its owner's write bit.
    const OWNER_MAY_WRITE: u32 = 0o200;
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    processes.filter_map(|process| fs::read_dir(process.path().join("fd")).ok()).flatten().flatten().any(|descriptor| {
        fs::read_link(descriptor.path()).is_ok_and(|target| files.contains(&target.as_path()))
            && descriptor.metadata().is_ok_and(|link| link.permissions().mode() & OWNER_MAY_WRITE != 0)
    })
}

/// macOS has no `/proc`, but comes with `lsof`.
#[cfg(unix)]
fn lsof_shows_a_writer(files: &[&Path]) -> bool {
    use shotlock_support::{LogError, program};
    // A long sequence of frames would not fit on one command line.
    const FILES_AT_ONCE: usize = 500;
    files.chunks(FILES_AT_ONCE).any(|files| {
        // Each descriptor gets a line with its access: `ar` for reading, `aw` for writing and `au` for both.
        let listed = program::output(program::command("lsof").args(["-w", "-F", "a", "--"]).args(files), &[]);
        listed
            .or_log("ask lsof for a file's writers")
            .is_some_and(|listed| listed.stdout.split(|&byte| byte == b'\n').any(|line| matches!(line, b"aw" | b"au")))
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn lsof_tells_a_writer_from_a_reader() {
        if shotlock_support::program::find("lsof").is_none() {
            // The test harness would hide what `eprintln!` writes.
            return std::io::Write::write_all(
                &mut std::io::stderr(),
                b"SKIPPED the test of lsof: it is not installed.\n",
            )
            .unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        let [closed, read, written, both] = ["closed", "read", "-being written", "both"].map(|name| {
            let path = folder.path().join(name);
            fs::write(&path, "frame").unwrap();
            path
        });
        let open = |path, reads, writes| fs::File::options().read(reads).write(writes).open(path).unwrap();
        let _open = [open(&read, true, false), open(&written, false, true), open(&both, true, true)];
        assert!(lsof_shows_a_writer(&[&both]));
        assert!(lsof_shows_a_writer(&[&closed, &written]));
        // Another test may start a program just as these files are made, which holds them open for a moment.
        assert!((0..20).any(|_| !lsof_shows_a_writer(&[&closed, &read])));
    }
}
