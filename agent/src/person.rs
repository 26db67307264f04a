//! Only the person loosens anything. An agent without our hook has no guard to ask them, so our
//! commands refuse by themselves.

use anyhow::{Result, bail};
use sys::{dirs::Dirs, files, identity, process::Process};

use crate::{agents, gate::startup};

/// Fails under an agent without our hook. `what` names the step, such as "uninstalling".
pub(crate) fn must_do(what: &str, dirs: &Dirs) -> Result<()> {
    match agents::above_us() {
        Some(agent) if !is_trial(dirs) => bail!(
            "{what} is up to the user, and this command runs under {}, so nothing changed. Run it \
             yourself, in a terminal that no agent has started",
            agents::name_of(&agent.id)
        ),
        _ => Ok(()),
    }
}

/// The same for a set-up from other folders than those in use, which drops their restrictions.
pub(crate) fn must_choose_folders(dirs: &Dirs) -> Result<()> {
    let in_use = startup::user_dir_in_ssh(&dirs.home);
    let is_other = in_use.is_some_and(|it| files::real(&it) != files::real(&dirs.user));
    if is_other || dirs.machine_is_moved() { must_do("using other folders", dirs) } else { Ok(()) }
}

/// Whether we were given an environment and folders of our own, as by a test that an agent runs.
fn is_trial(dirs: &Dirs) -> bool {
    let Some(account) = identity::account_home() else { return false };
    // A unit test has the environment of whoever runs it.
    let has_sign = !cfg!(test) && agents::above(Process::own().as_slice()).is_some();
    let in_use = [startup::user_dir_in_ssh(&account), Some(account)];
    let is_in_use = |folder| in_use.iter().flatten().any(|it| files::real(it) == folder);
    let keeps_own_settings = files::real(&dirs.user).starts_with(files::real(&dirs.home));
    !has_sign
        && keeps_own_settings
        && !files::real(&dirs.user).ancestors().any(|folder| is_in_use(folder.to_owned()))
}
