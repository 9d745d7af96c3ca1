//! `nestedvm inspect`.

use nestedvm_tests::Result;
use serde_json::{Value, json};

use crate::{Folder, assert_fails, build};

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().into_iter().flatten().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

#[test]
fn it_reports_the_abi_functions_and_system_calls() -> Result<()> {
    let folder = Folder::new()?;
    folder.add("big.elf", &build("gcc-O2-be", "report.c")?)?;
    let report: Value = serde_json::from_str(&folder.nestedvm("inspect big.elf --json")?.success()?)?;
    let abi = json!({"name": "o32", "instructionSet": "MIPS32r2", "byteOrder": "big", "float": "hard (FPXX)",
        "nan2008": false, "linkage": "static", "positionIndependent": false});
    assert_eq!(report["abi"], abi);
    assert!(named(&report["functions"], "main")["instructions"].as_u64() > Some(10));
    let write = named(&report["syscalls"], "write");
    assert_eq!((&write["number"], &write["support"]), (&json!(4004), &json!("full")));

    let text = folder.nestedvm("inspect big.elf")?;
    assert_eq!(text.stderr, "", "an ordinary program draws no warning");
    assert!(
        ["big-endian", "4004  write", " main\n"].iter().all(|part| text.stdout.contains(part)),
        "{text:?}"
    );
    Ok(())
}

#[test]
fn it_lists_one_function_by_name_or_address() -> Result<()> {
    let folder = Folder::new()?;
    let listing = folder.nestedvm("inspect report.elf --function main")?.success()?;
    assert!(listing.contains("invokestatic") && listing.contains("getenv"), "{listing}");
    let report: Value = serde_json::from_str(&folder.nestedvm("inspect report.elf --json")?.success()?)?;
    let address = named(&report["functions"], "main")["address"].as_u64().unwrap();
    assert_eq!(folder.nestedvm(&format!("inspect report.elf --function {address:#x}"))?.success()?, listing);
    for function in ["mian", "0x4"] {
        assert_fails(&folder.nestedvm(&format!("inspect report.elf --function {function}"))?, 1, function);
    }
    Ok(())
}
