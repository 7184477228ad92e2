//! Keeps Ctrl-C and SIGTERM from ending the process while a temporary file exists.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

static IS_DEFERRING: AtomicBool = AtomicBool::new(false);
/// Installed by the first write, so that until then a signal that is ignored stays so.
static HANDLERS: Mutex<Option<Handlers>> = Mutex::new(None);

struct Handlers {
    may_end: Arc<AtomicBool>,
    /// A signal's number, or 0.
    received: Arc<AtomicUsize>,
}

impl Handlers {
    fn install() -> io::Result<Self> {
        let handlers = Self { may_end: Arc::new(true.into()), received: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, handlers.received.clone(), signal as usize)?;
            flag::register_conditional_default(signal, handlers.may_end.clone())?;
        }
        Ok(handlers)
    }
}

/// From now on, Ctrl-C and SIGTERM end the process only once the file being written is in place, so
/// that no temporary file is left. A program that handles these signals itself must not call this.
pub fn defer_signals_while_writing() {
    IS_DEFERRING.store(true, SeqCst);
}

pub(super) fn uninterrupted(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    if !IS_DEFERRING.load(SeqCst) {
        return write();
    }
    let mut installed = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    let Handlers { may_end, received } = match &mut *installed {
        Some(handlers) => handlers,
        none => none.insert(Handlers::install()?),
    };
    may_end.store(false, SeqCst);
    let written = write();
    may_end.store(true, SeqCst);
    match received.load(SeqCst) {
        0 => written,
        signal => low_level::emulate_default_handler(signal as i32),
    }
}
