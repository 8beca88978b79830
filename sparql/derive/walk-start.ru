# Start a breadth-first walk upwards from all leaves at once: each is 0 edges from itself, and 1 from its parents.
# Each level is a predicate of its own, "?leaf ?level ?type", so that a step reads only the last level.
PREFIX walk: <urn:vise-kg:walk:>
INSERT { ?leaf walk:0 ?leaf ; walk:1 ?parent }
WHERE { ?leaf vk:leaf true OPTIONAL { ?leaf rdfs:subClassOf ?parent } } ;
INSERT DATA { walk:0 walk:edges 0 . walk:1 walk:edges 1 ; a walk:Last }
