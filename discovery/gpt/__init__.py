"""A small GPT, trained from nothing. All but `settings` and `verse` need the neural extra."""
