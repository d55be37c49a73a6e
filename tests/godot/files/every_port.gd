class_name EveryPort
extends KarakuriTask
## The command must load the schema of these ports, and check `every_port.tree.toml` against them.

enum Facing { NEAR, FAR }

const OUTPUTS: Array[StringName] = [&"side", &"seen", &"tint"]

@export var side := Facing.FAR
@export var sides: Array[Facing] = [Facing.FAR]
@export_enum("Two words", "it's", "it's") var object := "it's"
@export_enum("left", "right") var delegate := 1
@export var label := 'a "quote"'
@export var limit := INF
@export var unset := NAN
@export var tint := Color.RED
@export var turn := Quaternion.IDENTITY
@export var table := {"a": [1, "b"]}
@export var mixed := [1, "b", [], Vector2.ONE]
@export var lines := PackedStringArray(["Wait...", ""])
@export var none := PackedStringArray()
@export var rows: Array[Dictionary] = [{point = Vector3.ONE}]
@export var curve := Curve.new()

var seen: Array[Dictionary] = []
