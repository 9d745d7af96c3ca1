//! A folder served over HTTP on loopback. Gradle reads `file:` repositories even when offline.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};

pub struct Server {
    pub url: String,
    requests: Arc<AtomicUsize>,
}

impl Server {
    pub fn start(folder: PathBuf) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let server = Self { url: format!("http://{}", listener.local_addr()?), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                requests.fetch_add(1, Ordering::SeqCst);
                if let Err(error) = answer(&folder, &stream) {
                    eprintln!("repository server: {error:#}");
                }
            }
        });
        Ok(server)
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}

fn answer(folder: &Path, mut stream: &TcpStream) -> Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let (method, rest) = head.first().and_then(|line| line.split_once(" /")).context("no request line")?;
    let (path, _) = rest.split_once(' ').context("no protocol")?;
    let file =
        std::fs::read(folder.join(path)).ok().filter(|_| !path.contains("..") && !path.starts_with('/'));
    let status = if file.is_some() { "200 OK" } else { "404 Not Found" };
    let body = file.unwrap_or_default();
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    Ok(stream.write_all(if method == "GET" { &body } else { &[] })?)
}
