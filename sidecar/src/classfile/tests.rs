use super::*;

fn class() -> ClassBuilder {
    ClassBuilder::new(access::FINAL, "T", "java/lang/Object")
}

fn body_of(size: usize) -> Result<Body, LimitError> {
    let mut class = class();
    let mut code = class.code(access::STATIC, "()I");
    code.int(0);
    for _ in 2..size {
        code.op(Op::Ineg);
    }
    code.return_value();
    code.finish()
}

#[test]
fn a_method_stops_where_branches_would_overflow() {
    assert_eq!(body_of(32_767).map(|body| body.size()), Ok(32_767));
    assert_eq!(body_of(32_768).err(), Some(LimitError::MethodTooLarge(32_768)));
}

#[test]
fn the_pool_holds_65534_entries() {
    let with_constants = |count: i32| {
        let mut class = class();
        let mut code = class.code(access::STATIC, "()V");
        for value in 0..count {
            code.int(100_000 + value).pop();
        }
        class.finish().map(|bytes| u16::from_be_bytes([bytes[8], bytes[9]]))
    };
    // The two class names take four.
    assert_eq!(with_constants(65_530), Ok(65_535));
    assert_eq!(with_constants(65_531), Err(LimitError::ClassTooLarge));
}

#[test]
fn text_is_modified_utf8_of_bounded_length() {
    let with_field = |name: &str| {
        let mut class = class();
        class.field(0, name, "I", None);
        class.finish()
    };
    // JVMS 4.4.7: NUL takes two bytes, and a supplementary character two surrogates of three.
    let expected = [1, 0, 10, 0xc0, 0x80, 0xc3, 0xa9, 0xed, 0xa0, 0xbd, 0xed, 0xb8, 0x80];
    assert!(with_field("\0é😀").unwrap().windows(expected.len()).any(|bytes| bytes == expected));
    assert!(with_field(&"x".repeat(65_535)).is_ok());
    assert_eq!(with_field(&"x".repeat(65_536)), Err(LimitError::TextTooLong(65_536)));
}

#[test]
fn a_prologue_assigns_late_locals_and_keeps_switches_aligned() {
    let mut class = class();
    let mut code = class.code(access::STATIC, "(I)J");
    let (key, result) = (code.parameter(0), code.new_local(Kind::Long));
    let (one, done) = (code.new_label(), code.new_label());
    code.load(key).switch(&[(1, one)], done);
    code.bind(one).constant(Constant::Long(1)).store(result);
    code.bind(done).load(result).return_value();
    let body = code.finish().unwrap();
    let listing = class.disassemble(&body);
    let lines: Vec<&str> = listing.lines().map(str::trim).collect();
    assert_eq!(lines[..2], ["0  lconst 0", "1  lstore 1"]);
    assert_eq!(lines[4..7], ["4  iload 0", "5  tableswitch 1: 24, default: 26", "24  lconst 1"]);
}
