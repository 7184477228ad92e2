//! `flowstress verify`.

#[derive(clap::Args)]
pub struct Verify {}

impl Verify {
    pub fn run(self) -> flowstress::Result<()> {
        Err(flowstress::Error::Request("verify is not available".to_owned()))
    }
}
