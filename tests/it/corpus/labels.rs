use solscope::{corpus::read_labels, domain::Labels};

use super::{failure, taxonomy, utf16};
use crate::support::Home;

const CLEAN: &str = "contract,class,label\na/é b.sol,reentrancy,1\nB.sol,access_control,0\n";

fn read(content: impl AsRef<[u8]>) -> anyhow::Result<Labels> {
    read_labels(&Home::new().write("labels.csv", content), &taxonomy("dasp"))
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_files_labels() {
    let clean = read(CLEAN).unwrap();
    let pairs =
        clean.iter().flat_map(|(path, of)| of.iter().map(move |(c, l)| format!("{path} {c} {l}")));
    assert_eq!(Vec::from_iter(pairs), ["B.sol access_control false", "a/é b.sol reentrancy true"]);
    let saved = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(",0", ",0E+00"),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace(";1", ";1,00")),
        format!("Our labels, second pass\n\n{}", CLEAN.replace('\n', "\n,,\n\n")),
        format!("{CLEAN}{CLEAN}# checked twice\n"),
        format!("{CLEAN}C.sol,arithmetic,\nC.sol,other,1\n"),
        CLEAN.split_once('\n').unwrap().1.into(),
        "Label,Note,CLASS,Contract\nTRUE,\"x, y\",Re-entrancy,.\\a\\é b.sol\nno,,SWC-105,./B.sol"
            .into(),
    ];
    for content in saved.map(String::into_bytes).into_iter().chain([utf16(CLEAN)]) {
        assert_eq!(read(&content).unwrap(), clean, "of {:?}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (row, said) in [
        ("C.sol,oracle,1", "labels.csv:6: `oracle` is no class of DASP; choose from reentrancy,"),
        ("C.sol,reentrancy,0.5", "labels.csv:6: the label `0.5` is neither 1 nor 0"),
        ("C.sol,reentrancy", "labels.csv:6: the row needs a contract, a class and a label"),
        (",reentrancy,1", "labels.csv:6: the row names no contract"),
        ("B.sol,access_control,1", "labels.csv:6: an earlier row gives B.sol the other"),
    ] {
        let error = failure(read(format!("{CLEAN}\n\n{row}\n")));
        assert!(error.contains(said), "{error}");
    }
    for (content, said) in [
        (&b"name,bug\nA.sol,reentrancy\n"[..], "has no header"),
        (b"contract,reentrancy,arithmetic\nA.sol,1,0\n", "has no header"),
        (
            b"contract,class,label\n\xe9.sol,reentrancy,1\n",
            ":2: the name \u{fffd}.sol is not in UTF-8",
        ),
        (&utf16(CLEAN)[2..], "is not text"),
    ] {
        let error = failure(read(content));
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn more_contracts_than_a_folder_may_hold_are_refused() {
    let rows: String = (0..=300_000).map(|n| format!("{n}.sol,reentrancy,1\n")).collect();
    assert!(failure(read(rows)).contains(":300001: it labels more than the limit"));
}
