//! The comparison itself, on changes that are planted in the real header.

use super::*;

/// Compares the header with itself after each pattern's first match is replaced.
fn verdict(changes: &[(&str, &str)]) -> Result<()> {
    let released = Header::read(&root().join(CURRENT)).unwrap();
    let mut code = released.code.clone();
    for (wanted, replacement) in changes {
        let changed = declarations::pattern(wanted).replace(&code, *replacement).into_owned();
        assert_ne!(changed, code, "nothing matches {wanted}");
        code = changed;
    }
    compare(&released, &Header { code }, tempfile::tempdir().unwrap().path())
}

const NEXT_VERSION: (&str, &str) = (r"ABI_VERSION \d+", "ABI_VERSION 9999");
const NEW_OPTION: (&str, &str) = (r"\} kkr_loop_options;", "double later;\n$0");

#[test]
fn a_break_fails() {
    for (change, named) in [
        ((r"kkr_result kkr_binder_exit\(.*", ""), "kkr_binder_exit"),
        ((r"(kkr_world_update\(kkr_world world,) double", "$1 float"), "kkr_world_update"),
        ((r"int32_t kkr_binder_state\(", "int64_t kkr_binder_state("), "kkr_binder_state"),
        ((r"(kkr_update_fn\)\(.*)double dt", "${1}float dt"), "kkr_update_fn"),
        (("KKR_ERR_BUSY -4", "KKR_ERR_BUSY -40"), "KKR_ERR_BUSY"),
        (("#define KKR_IGNORED 1", ""), "KKR_IGNORED"),
        ((r"double rate;(\s+)double fade;", "double fade;${1}double rate;"), "fade"),
        (("double rate;", "double speed;"), "rate"),
        (("double rate;", "double sooner; $0"), "kkr_loop_options"),
        ((r"\} kkr_field;", "double later;\n$0"), "kkr_field"),
    ] {
        // A struct's growth must not hide another change to it.
        let report = verdict(&[NEXT_VERSION, NEW_OPTION, change]).unwrap_err().to_string();
        assert!(report.contains("breaks") && report.contains(named), "{change:?}: {report}");
    }
}

#[test]
fn a_field_in_old_padding_fails() {
    let end = r"\} kkr_targeter_settings;";
    let report = verdict(&[NEXT_VERSION, (end, "bool later;\n$0")]).unwrap_err().to_string();
    assert!(report.contains("old padding"), "{report}");
}

#[test]
fn an_addition_passes_with_a_higher_version() {
    let additions = [
        NEW_OPTION,
        (r"\} kkr_pose_entry;", "void (*later)(void);\n$0"),
        (r"\} kkr_fault;", "double later;\n$0"),
        ("#define KKR_OK 0", "$0\n#define KKR_LATER 7"),
        (r"uint32_t kkr_abi_version\(void\);", "$0\nvoid kkr_later(void);"),
    ];
    verdict(&[&additions[..], &[NEXT_VERSION]].concat()).unwrap();
    for addition in [additions[0], additions[4]] {
        assert!(verdict(&[addition]).unwrap_err().to_string().contains("raise KKR_ABI_VERSION"));
    }
}
