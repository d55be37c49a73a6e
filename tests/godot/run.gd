extends Node
## Runs each test_ method of each *_test.gd file, on a new node.
##
## A check that fails logs an error. `cargo xtask test` reads the log, and fails the test that was
## running at any error or warning, whoever logged it, unless the test had announced it.

const Suite := preload("suite.gd")


func _ready() -> void:
	var folder := scene_file_path.get_base_dir()
	var filter := "".join(OS.get_cmdline_user_args())
	await get_tree().process_frame
	for file in DirAccess.get_files_at(folder):
		if not file.ends_with("_test.gd"):
			continue
		var script: GDScript = load(folder.path_join(file))
		for method in script.get_script_method_list():
			var title := "%s: %s" % [file.get_basename(), method.name]
			if method.name.begins_with("test_") and (filter.is_empty() or filter in title):
				await _run(script, method.name, title)
	printerr("@done")
	get_tree().quit()


func _run(script: GDScript, method: String, title: String) -> void:
	printerr("@test ", title)
	var nodes := Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)
	var suite: Suite = script.new()
	add_child(suite)
	await suite.call(method)
	if suite.checks == 0:
		push_error("the test checked nothing")
	suite.queue_free()
	get_tree().paused = false
	Engine.time_scale = 1.0
	for frame in 2:
		await get_tree().process_frame
	if Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT) > nodes:
		push_error("the test leaked a node")
	printerr("@end")
