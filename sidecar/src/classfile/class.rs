//! Assembles one class.

use super::pool::{Pool, Slot};
use super::{Body, Code, Constant, Kind, LimitError, Put, disassemble};

/// Access flags of classes, fields and methods.
pub mod access {
    pub const PUBLIC: u16 = 0x0001;
    pub const PRIVATE: u16 = 0x0002;
    pub const PROTECTED: u16 = 0x0004;
    pub const STATIC: u16 = 0x0008;
    pub const FINAL: u16 = 0x0010;
    pub const VARARGS: u16 = 0x0080;
    pub const INTERFACE: u16 = 0x0200;
    pub const ABSTRACT: u16 = 0x0400;
    pub const SYNTHETIC: u16 = 0x1000;
}

const JAVA_17: u32 = 61;

/// A counted list, as fields, methods and attributes all are.
#[derive(Default)]
struct Table {
    count: usize,
    bytes: Vec<u8>,
    last_row: usize,
}

impl Table {
    fn row(&mut self) -> &mut Vec<u8> {
        self.count += 1;
        self.last_row = self.bytes.len();
        &mut self.bytes
    }

    /// Gives the last field or method one more attribute. It has few, so one byte counts them.
    fn add_attribute(&mut self, name: Slot, content: &[u8]) {
        self.bytes[self.last_row + 7] += 1;
        self.bytes.put_attribute(name, content);
    }

    fn write(self, out: &mut Vec<u8>) -> Result<(), LimitError> {
        out.put16(u16::try_from(self.count).map_err(|_| LimitError::ClassTooLarge)?);
        out.extend(self.bytes);
        Ok(())
    }
}

/// A class under construction. Class names are in internal form.
pub struct ClassBuilder {
    pool: Pool,
    flags: u16,
    this: Slot,
    parent: Slot,
    interfaces: Table,
    fields: Table,
    methods: Table,
    nested: Table,
}

impl ClassBuilder {
    pub fn new(flags: u16, name: &str, parent: &str) -> Self {
        let mut pool = Pool::default();
        let (this, parent) = (pool.class(name), pool.class(parent));
        let [interfaces, fields, methods, nested] = Default::default();
        ClassBuilder { pool, flags, this, parent, interfaces, fields, methods, nested }
    }

    pub fn implement(&mut self, interface: &str) {
        self.interfaces.row().put16(self.pool.class(interface).0);
    }

    /// Records that `outer$name` is a member of `outer`. Both classes must record it.
    pub fn nested_class(&mut self, flags: u16, outer: &str, name: &str) {
        let slots =
            [self.pool.class(&format!("{outer}${name}")), self.pool.class(outer), self.pool.utf8(name)];
        let row = self.nested.row();
        slots.iter().for_each(|slot| row.put16(slot.0));
        row.put16(flags);
    }

    pub fn field(&mut self, flags: u16, name: &str, descriptor: &str, value: Option<Constant>) {
        let value = value.map(|value| self.pool.constant(value).0.to_be_bytes());
        let attribute = value.as_ref().map(|value| ("ConstantValue", &value[..]));
        put_member(&mut self.pool, self.fields.row(), flags, name, descriptor, attribute);
    }

    /// Gives the last field a generic type.
    pub fn sign_last_field(&mut self, signature: &str) {
        self.fields.add_attribute(self.pool.utf8("Signature"), &self.pool.utf8(signature).0.to_be_bytes());
    }

    /// Gives the last method a generic signature, and names for its at most 255 parameters.
    pub fn describe_last_method(&mut self, signature: Option<&str>, parameter_names: &[&str]) {
        if let Some(signature) = signature {
            let signature = self.pool.utf8(signature).0.to_be_bytes();
            self.methods.add_attribute(self.pool.utf8("Signature"), &signature);
        }
        if !parameter_names.is_empty() {
            let mut content = vec![parameter_names.len() as u8];
            for name in parameter_names {
                content.put16(self.pool.utf8(name).0);
                content.put16(0);
            }
            self.methods.add_attribute(self.pool.utf8("MethodParameters"), &content);
        }
    }

    /// Starts a body, which [`Self::add_method`] adds once the caller has seen its size.
    pub fn code(&mut self, flags: u16, descriptor: &str) -> Code<'_> {
        let receiver = (flags & access::STATIC == 0).then_some(Kind::Object(self.this));
        Code::new(&mut self.pool, receiver, descriptor)
    }

    /// An abstract method has no body.
    pub fn add_method(&mut self, flags: u16, name: &str, descriptor: &str, body: Option<&Body>) {
        let attribute = body.map(|body| ("Code", &body.attribute[..]));
        put_member(&mut self.pool, self.methods.row(), flags, name, descriptor, attribute);
    }

    /// Adds the method that `write` assembles.
    pub fn method(
        &mut self,
        flags: u16,
        name: &str,
        descriptor: &str,
        write: impl FnOnce(&mut Code),
    ) -> Result<(), LimitError> {
        let mut code = self.code(flags, descriptor);
        write(&mut code);
        let body = code.finish()?;
        self.add_method(flags, name, descriptor, Some(&body));
        Ok(())
    }

    /// One instruction a line.
    pub fn disassemble(&self, body: &Body) -> String {
        disassemble::listing(body.bytecode(), &self.pool)
    }

    pub fn finish(mut self) -> Result<Vec<u8>, LimitError> {
        let mut attributes = Table::default();
        if self.nested.count > 0 {
            let mut content = Vec::new();
            self.nested.write(&mut content)?;
            attributes.row().put_attribute(self.pool.utf8("InnerClasses"), &content);
        }
        let mut out = Vec::new();
        out.put32(0xcafe_babe);
        out.put32(JAVA_17);
        self.pool.write(&mut out)?;
        for field in [self.flags, self.this.0, self.parent.0] {
            out.put16(field);
        }
        for table in [self.interfaces, self.fields, self.methods, attributes] {
            table.write(&mut out)?;
        }
        Ok(out)
    }
}

fn put_member(
    pool: &mut Pool,
    out: &mut Vec<u8>,
    flags: u16,
    name: &str,
    descriptor: &str,
    attribute: Option<(&str, &[u8])>,
) {
    for field in [flags, pool.utf8(name).0, pool.utf8(descriptor).0, u16::from(attribute.is_some())] {
        out.put16(field);
    }
    if let Some((name, content)) = attribute {
        out.put_attribute(pool.utf8(name), content);
    }
}
