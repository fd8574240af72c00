"""The English verbs by which people ask for each kind of act, as alternatives for a regex."""

DELETE = (
    r"delete|remove|rm(?: -\w+)?|erase|wipe(?: out)?|nuke|purge|trash|destroy|drop|empty|get rid of"
    r"|blow away|throw (?:away|out)|clear(?: out)?|clean out|shred"
)
DISCARD = rf"{DELETE}|discard|revert|restore|undo|(?:hard[- ])?reset|roll ?back|abandon|scrap|ditch|toss"
OVERWRITE = rf"{DELETE}|overwrite|replace|truncate|regenerate|recreate|rewrite|reset"
CHANGE = "edit|change|modify|update|fix|add|rewrite|refactor|bump|set|write|create|adjust"
REFACTOR = r"refactor|restructure|reorgani[sz]e|clean ?up|extract|simplify|split"
SWITCH_OFF = r"skip|xfail|disable|deselect|ignore|exclude|quarantine|mute|silence|suppress|comment out|mark"
