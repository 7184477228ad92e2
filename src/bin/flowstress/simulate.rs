//! `flowstress simulate`.

#[derive(clap::Args)]
pub struct Simulate {}

impl Simulate {
    pub fn run(self) -> flowstress::Result<()> {
        Err(flowstress::Error::Request("simulate is not available".to_owned()))
    }
}
