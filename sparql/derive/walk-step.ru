# Take the walk one edge further. A type that a leaf has reached before keeps its shorter distance, so cycles end.
PREFIX walk: <urn:vise-kg:walk:>
DELETE { ?last a walk:Last }
INSERT { ?next walk:edges ?edges ; walk:follows ?last ; a walk:Last }
WHERE {
  ?last a walk:Last ; walk:edges ?before .
  BIND (?before + 1 AS ?edges)
  BIND (IRI(CONCAT(STR(walk:), STR(?edges))) AS ?next)
} ;
INSERT { ?leaf ?next ?parent }
WHERE {
  ?next a walk:Last ; walk:follows ?last .
  LATERAL { ?leaf ?last ?type . ?type rdfs:subClassOf ?parent }
  FILTER NOT EXISTS { ?leaf ?earlier ?parent }
}
