@tool
extends RefCounted
## Finds what the character that uses a file in the edited scene has: the library's `Scene`.

const Workspace := preload("workspace.gd")
const SCRIPT_BASES := [
	&"KarakuriTask", &"KarakuriCondition", &"KarakuriConsideration", &"KarakuriEvaluator"
]


static func read(workspace: Workspace) -> Dictionary:
	var resource := workspace.current.resource
	var folder := EditorInterface.get_resource_filesystem().get_filesystem()
	var trees := Array(Workspace.find_files(folder, "KarakuriTreeAsset"))
	trees.erase(resource.resource_path)
	var scene := {"names": {"asset": {"names": trees}}, "scripts": find_scripts().keys()}
	var root := EditorInterface.get_edited_scene_root()
	for node: Node in [root] + root.find_children("*", "", true, false) if root else []:
		if node is KarakuriPuppet and node.animset == resource:
			scene.clip_lengths = _read_puppet(workspace, node).clip_lengths
			scene.names.clip = {"names": scene.clip_lengths.keys()}
			break
		if (node is KarakuriTree or node is KarakuriCrowd) and node.asset == resource:
			_add_actor(scene.names, node.get_node_or_null(node.actor))
			_add_puppet(scene.names, workspace, _find_part(node, "puppet", "KarakuriPuppet"))
			_add_caster(scene.names, _find_part(node, "caster", "KarakuriCaster"))
			break
	return scene


## Returns the path of each script that trees can use, by the name under which trees know it.
static func find_scripts() -> Dictionary:
	var classes := {}
	for entry in ProjectSettings.get_global_class_list():
		classes[entry.class] = entry
	var scripts := {}
	for entry: Dictionary in classes.values():
		var base: StringName = entry.base
		for step in classes.size():
			if base in SCRIPT_BASES or base not in classes:
				break
			base = classes[base].base
		if base in SCRIPT_BASES:
			scripts[String(entry.class).to_snake_case()] = entry.path
	return scripts


## A tree's puppet or caster is the node that it names, or else the only one beside the tree.
static func _find_part(tree: Node, property: String, type: String) -> Node:
	if not tree is KarakuriTree or tree.get_parent() == null:
		return null
	var beside := tree.get_parent().find_children("*", type, false, false)
	var path: NodePath = tree.get(property)
	var part: Node = tree.get_node_or_null(path) if path else beside[0] if beside.size() == 1 else null
	return part if part and part.is_class(type) else null


static func _add_actor(names: Dictionary, actor: Node) -> void:
	if actor == null:
		return
	var members := {
		"property": actor.get_property_list(),
		"method": actor.get_method_list(),
		"signal": actor.get_signal_list(),
	}
	var script: Script = actor.get_script()
	for key: String in members:
		var all: Array = members[key] + (script.call("get_script_%s_list" % key) if script else [])
		var real := all.filter(func(it: Dictionary) -> bool: return it.get("type", -1) != TYPE_NIL)
		var listed := all.filter(_is_untyped_variable) + real
		var found := listed.map(func(it: Dictionary) -> String: return it.name)
		names[key] = {"names": found, "owner": String(actor.name)}
	# A script with `_get` has properties that no list shows.
	if script and script.get_script_method_list().any(_is_getter):
		names.property.erase("owner")


static func _is_untyped_variable(member: Dictionary) -> bool:
	return member.get("usage", 0) & PROPERTY_USAGE_NIL_IS_VARIANT != 0


static func _is_getter(method: Dictionary) -> bool:
	return method.name == "_get"


static func _read_puppet(workspace: Workspace, puppet: KarakuriPuppet) -> Dictionary:
	var animator := puppet.get_node_or_null(puppet.animator) if puppet.animator else null
	return workspace.language.read_puppet(puppet.animset, animator)


static func _add_puppet(names: Dictionary, workspace: Workspace, puppet: KarakuriPuppet) -> void:
	var found := _read_puppet(workspace, puppet) if puppet else {}
	if "clip" in found:
		names.clip = {"names": found.clip, "owner": String(puppet.name)}
		names.cue = {"names": found.cue, "owner": String(puppet.name)}
		# An intent that the animset lacks falls back, so it is no fault.
		names.intent = {"names": found.intent}


static func _add_caster(names: Dictionary, caster: KarakuriCaster) -> void:
	if caster:
		var abilities := Array(caster.abilities).filter(is_instance_valid)
		var found := abilities.map(func(it: KarakuriAbility) -> String: return it.name)
		names.ability = {"names": found}
		# Sets grant further abilities, so a name that is not listed may still be right.
		if caster.ability_sets.is_empty():
			names.ability.owner = String(caster.name)
