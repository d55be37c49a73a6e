extends "tree_suite.gd"

const PATH := "user://edited.tree.toml"
const LINKED := "user://linked.tree.toml"
const WAIT := '{ task = "wait", seconds = 3 }, { task = "noted", text = "Try" }'


func _add_from_file(count: int) -> Array[KarakuriTree]:
	var trees: Array[KarakuriTree] = []
	var asset: KarakuriTreeAsset = ResourceLoader.load(PATH)
	for index in count:
		trees.append(KarakuriTree.new())
		trees[index].asset = asset
		add_child(trees[index])
	return trees


## Saves a file, and returns once the game has had time to take it up.
func _save(path: String, text: String) -> void:
	write(path, text)
	if not OS.is_debug_build():
		for file: String in [path, PATH] if path == LINKED else [path]:
			ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_REPLACE)
	await frames(32)


func _exit_tree() -> void:
	for path: String in [PATH, LINKED]:
		DirAccess.remove_absolute(path)


func test_a_hundred_characters_keep_their_place_through_an_edit_and_a_typo() -> void:
	write(PATH, trial(WAIT))
	var trees := _add_from_file(100)
	await frames(30)
	heard = []
	await _save(PATH, state("New", "", 'enter_if = "false"') + trial(WAIT).replace("Good", "Fine"))
	expect_error('edited.tree.toml:4:19: error[unknown-node]: unknown task "wiat"; did you mean')
	await _save(PATH, trial(WAIT.replace("wait", "wiat")))
	expect_heard([])
	check(trees.all(func(it: KarakuriTree) -> bool: return it.get_time_in_state("Try") > 1.5))
	await frames(90)
	check(trees.all(func(it: KarakuriTree) -> bool: return it.get_state() == &"Fine"))
	equal(heard.count("exit Try"), 100)


func test_an_edit_of_a_linked_file_reaches_the_tree() -> void:
	write(LINKED, state("A"))
	write(PATH, '[[state]]\npath = "Link"\nasset = "linked.tree.toml"')
	var tree := _add_from_file(1)[0]
	await _save(LINKED, state("A", "", ON_GO % "B") + state("B"))
	tree.send("go")
	await frames(1)
	expect_state(tree, &"Link/B")


func test_a_tree_whose_file_had_errors_starts_once_they_are_mended() -> void:
	write(PATH, "[[state]]\npaht = 1")
	expect_error("edited.tree.toml:2:1")
	var tree := _add_from_file(1)[0]
	expect_error("start: it has no asset, or one with errors")
	tree.start()
	await _save(PATH, state("A"))
	expect_state(tree, &"A")


func test_a_saved_animset_reaches_the_running_puppet() -> void:
	var path := "user://edited.animset.toml"
	write(path, 'default_clip = "walk"')
	var puppet := add_puppet()
	puppet.animset = load(path)
	puppet.loop_intent("rest")
	await _save(path, 'default_clip = "wave"')
	DirAccess.remove_absolute(path)
	equal(puppet.get_clip(), &"wave")
