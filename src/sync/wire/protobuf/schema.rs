//! aoi.proto as prost's types. They are written out so that building needs no `protoc`; the specs hold them to it.

/// Its messages stay encoded, so that they can be read one at a time.
#[derive(prost::Message)]
pub struct Packet {
    #[prost(uint64, tag = "1")]
    pub seq: u64,
    #[prost(bytes = "vec", repeated, tag = "2")]
    pub messages: Vec<Vec<u8>>,
    #[prost(uint32, tag = "3")]
    pub decimals: u32,
    #[prost(uint64, tag = "4")]
    pub tick: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
#[repr(i32)]
pub enum Type {
    Move = 0,
    Reset = 1,
    Appear = 2,
    Update = 3,
    Disappear = 4,
    Event = 5,
    Effect = 6,
}

#[derive(prost::Message)]
pub struct Message {
    #[prost(enumeration = "Type", tag = "1")]
    pub r#type: i32,
    #[prost(sint64, tag = "2")]
    pub id: i64,
    #[prost(sint64, tag = "3")]
    pub x: i64,
    #[prost(sint64, tag = "4")]
    pub y: i64,
    #[prost(sint64, optional, tag = "5")]
    pub z: Option<i64>,
    #[prost(float, optional, tag = "6")]
    pub heading: Option<f32>,
    #[prost(float, optional, tag = "7")]
    pub speed: Option<f32>,
    /// On the wire a map is a list of entries, and a list keeps its order.
    #[prost(message, repeated, tag = "8")]
    pub state: Vec<StateEntry>,
    #[prost(string, repeated, tag = "9")]
    pub removed: Vec<String>,
    #[prost(bool, tag = "10")]
    pub full: bool,
    #[prost(bool, tag = "11")]
    pub teleport: bool,
    #[prost(message, optional, tag = "12")]
    pub event: Option<Value>,
}

#[derive(prost::Message)]
pub struct StateEntry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(message, optional, tag = "2")]
    pub value: Option<Value>,
}

#[derive(prost::Message)]
pub struct Value {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5")]
    pub kind: Option<Kind>,
}

#[derive(prost::Oneof)]
pub enum Kind {
    #[prost(bool, tag = "1")]
    Boolean(bool),
    #[prost(sint64, tag = "2")]
    Integer(i64),
    #[prost(double, tag = "3")]
    Number(f64),
    #[prost(bytes = "vec", tag = "4")]
    Text(Vec<u8>),
    #[prost(message, boxed, tag = "5")]
    Table(Box<Table>),
}

#[derive(prost::Message)]
pub struct Table {
    #[prost(message, repeated, tag = "1")]
    pub items: Vec<Value>,
    #[prost(message, repeated, tag = "2")]
    pub keys: Vec<Value>,
    #[prost(message, repeated, tag = "3")]
    pub values: Vec<Value>,
}
