//! The stand-in does what the other tests take it to do.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpStream};

use crate::world::*;

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn its_terminal_is_that_of_its_sessions() {
    let world = World::new();
    let mut shell = world.process();
    let device = shell.take_terminal();
    let _claude = world.claude_in(shell.child(), "cart", json!({}));
    assert_has(&world.only_row(), json!({"tty": device}));
}

#[test]
fn it_holds_files_and_ports() {
    let world = World::new();
    let mut process = world.process();
    TcpStream::connect((Ipv4Addr::LOCALHOST, process.listen())).unwrap();

    let path = world.write("log", "0\n");
    process.lock(&path);
    process.append_lines(&path, &[json!(1), json!(2)]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "0\n1\n2\n");
    File::open(&path).unwrap().try_lock().unwrap_err();
    process.close(&path);
    File::open(&path).unwrap().try_lock().unwrap();
}

#[test]
fn its_children_inherit_from_it_and_end_alone() {
    let world = World::new();
    let mut parent = world.process();
    parent.enter(&world.home);
    parent.export("WORD", "hello");
    let mut child = parent.child();
    assert_eq!(
        child.sh("echo $WORD; pwd").quiet().stdout,
        format!("hello\n{}\n", world.home.display())
    );
    child.kill();
    parent.sh("exit 3").exits(3);
}
