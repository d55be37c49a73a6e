extends SceneTree
## Quits with nodes outside the tree, as a game with a pool of enemies does.


func _initialize() -> void:
	await process_frame
	var robot: Node = load("res://robot.tscn").instantiate()
	root.add_child(robot)
	robot.binder.bind_exit(0, func() -> void: print("exit"))
	for frame in 3:
		await physics_frame
	root.remove_child(robot)
	print("leaving")
	quit()
