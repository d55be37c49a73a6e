extends "suite.gd"
## What has been released stays: each line of the baseline must still be true. Additions pass.

const BASELINE := "res://tests/files/surface.txt"
## A release copies this over the baseline.
const PRESENT := "res://surface.txt"
const INTERNAL := ["Driver", "Language", "Loader", "Plugin", "Pose", "TestHooks"]

var _lines: Array[String] = []
## With these, a method may gain optional arguments.
var _shorter_calls: Array[String] = []


func test_no_public_name_is_lost_or_changed() -> void:
	if not OS.is_debug_build():
		skip("a release build has no names of arguments")
		return
	for title in ClassDB.get_class_list():
		if title.begins_with("Karakuri") and not INTERNAL.any(title.ends_with):
			_read_native(title)
	for entry in ProjectSettings.get_global_class_list():
		if entry.path.begins_with("res://addons/karakuri/"):
			_read_script(entry.class, load(entry.path))
	_lines.sort()
	FileAccess.open(PRESENT, FileAccess.WRITE).store_string("\n".join(_lines) + "\n")
	for line in FileAccess.get_file_as_string(BASELINE).split("\n", false):
		check(line in _lines or line in _shorter_calls, line)


func test_only_an_optional_argument_may_be_added() -> void:
	var argument := {"name": "a", "type": TYPE_INT, "class_name": "", "hint": 0, "usage": 0}
	var method := {"name": "f", "flags": 0, "args": [argument, argument], "default_args": [1]}
	method["return"] = argument
	_read_members("C", [method], [])
	equal(_lines, ["C func f(a: int, a: int = 1) -> int"])
	equal(_shorter_calls, ["C func f(a: int) -> int"])


func _read_native(title: String) -> void:
	_lines.append("%s extends %s" % [title, ClassDB.get_parent_class(title)])
	for constant in ClassDB.class_get_integer_constant_list(title, true):
		var value := ClassDB.class_get_integer_constant(title, constant)
		_lines.append("%s const %s = %d" % [title, constant, value])
	var is_singleton := Engine.has_singleton(title)
	var sample: Object = Engine.get_singleton(title) if is_singleton else ClassDB.instantiate(title)
	_read_properties(title, ClassDB.class_get_property_list(title, true), sample)
	if sample is Node:
		sample.free()
	var methods := ClassDB.class_get_method_list(title, true)
	_read_members(title, methods, ClassDB.class_get_signal_list(title, true))


func _read_script(title: String, script: GDScript) -> void:
	_lines.append("%s extends %s" % [title, script.get_instance_base_type()])
	var constants := script.get_script_constant_map()
	for constant: String in constants:
		_lines.append("%s const %s = %s" % [title, constant, JSON.stringify(constants[constant])])
	_read_properties(title, script.get_script_property_list(), script.new())
	_read_members(title, script.get_script_method_list(), script.get_script_signal_list())


func _read_properties(title: String, properties: Array, sample: Object) -> void:
	for property: Dictionary in properties:
		if not property.usage & (PROPERTY_USAGE_GROUP | PROPERTY_USAGE_CATEGORY):
			var word := "export" if property.usage & PROPERTY_USAGE_STORAGE else "var"
			var first := var_to_str(sample.get(property.name))
			_lines.append("%s %s %s = %s" % [title, word, _declared(property), first])


func _read_members(title: String, methods: Array, signals: Array) -> void:
	for it: Dictionary in signals:
		_lines.append("%s signal %s(%s)" % [title, it.name, ", ".join(it.args.map(_declared))])
	for it: Dictionary in methods:
		var arguments: Array = it.args.map(_declared)
		var required: int = arguments.size() - it.default_args.size()
		for at: int in it.default_args.size():
			arguments[required + at] += " = " + var_to_str(it.default_args[at])
		var word := "static func" if it.flags & METHOD_FLAG_STATIC else "func"
		for count in range(required, arguments.size() + 1):
			var call := "%s(%s)" % [it.name, ", ".join(arguments.slice(0, count))]
			var line := "%s %s %s -> %s" % [title, word, call, _type_of(it["return"])]
			(_lines if count == arguments.size() else _shorter_calls).append(line)


func _declared(it: Dictionary) -> String:
	return "%s: %s" % [it.name, _type_of(it)]


func _type_of(it: Dictionary) -> String:
	if it.type == TYPE_NIL:
		return "Variant" if it.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if it.type == TYPE_ARRAY and it.hint != PROPERTY_HINT_NONE:
		return "Array[%s]" % it.hint_string.get_slice(":", it.hint_string.count(":"))
	return it["class_name"] if it["class_name"] else type_string(it.type)
