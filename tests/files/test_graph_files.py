import networkx as nx
import pandas as pd
import pytest

from banditcheck.estimators import InputError
from banditcheck.verify import load_problem

NAMES = ["#red", "Sky Blue", "tan", "pink"]
STAR = ((0, 2), (1, 2), (2, 3))


@pytest.fixture
def edges(write):
    def read(text=None, keys="", name="g.csv", names=None, count=4):
        if text is not None:
            write(name, text)
        labels = [f'name = "{name}", ' for name in names] if names else [""] * count
        arms = ", ".join(f'{{ {label}law = "constant", value = 1 }}' for label in labels)
        body = f'epsilon = 1\nhorizon = 9\ngraph = "{name}"\n{keys}\narms = [{arms}]'
        return load_problem(write("p.toml", body)).edges

    return read


def frame_of(graph):
    return pd.DataFrame(list(graph.edges(data="weight")))


WRITERS = {
    "edgelist.txt": nx.write_edgelist,
    "weighted.txt": nx.write_weighted_edgelist,
    "adjlist.txt": nx.write_adjlist,
    "multiline.txt": nx.write_multiline_adjlist,
    "g.gml": nx.write_gml,
    "g.net": nx.write_pajek,
    "g.graphml": nx.write_graphml,
    "g.gexf": nx.write_gexf,
    "pairs.csv": lambda graph, path: pd.DataFrame(list(graph.edges)).to_csv(path),
    "triples.csv": lambda graph, path: frame_of(graph).to_csv(path),
    "named.csv": lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path),
    "square.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_libraries_write_is_read_back_or_refused(edges, tmp_path, name):
    """Every graph of 3 or 4 nodes, whose tables have the most readings, with nodes out of order."""
    refused = 0
    for shape in nx.graph_atlas_g()[4:19]:
        if shape.edges:
            graph = nx.empty_graph(reversed(range(len(shape))))
            graph.add_edges_from(shape.edges, weight=1.5)
            WRITERS[name](graph, tmp_path / name)
            try:
                assert edges(name=name, count=len(graph)) == tuple(sorted(shape.edges))
            except InputError:
                refused += 1
                assert edges(name=name, count=len(graph), keys='graph_layout = "edges"') == tuple(
                    sorted(shape.edges)
                )
    assert refused <= 1  # Three weighted edges on three nodes make a square.


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ('"","V1","V2"\n"1",1,3\n"2",2,3\n"3",3,4\n', "first_node = 1"),
        ('"V1" "V2"\n"1" 1 3\n"2" 2 3\n"3" 3 4\n', "first_node = 1"),
        ('"from" "to" "weight"\n"1" 0 2 1\n"2" 1 2 1\n"3" 2 3 1\n"4" 0 1 0\n', ""),
        ('"","V1","V2","V3","V4"\n"1",0,0,1,0\n"2",0,0,1,0\n"3",1,1,0,1\n"4",0,0,1,0\n',
         "first_node = 1"),
        ("Source,Target,Type,Id,Label,Weight\n0,2,Undirected,0,,1\n1,2,Undirected,1,,1\n"
         "2,3,Undirected,2,,2\n0,3,Undirected,3,,0\n", ""),
        (",source,target,weight\n0,0,2,1\n1,1,2,1\n2,2,3,1\n3,0,1,0\n", ""),
        ("0 2 {}\n1 2 {'weight': 3}\n2 3 {}\n0 1 {'weight': 0.0}\n", ""),
        ("0 2 1\n2 1 1\n2 3 1\n0 1 0\n", ""),
        ("source,target,year\n0,2,0\n1,2,0\n2,3,1\n", ""),
        (" from to\n0 0 2\n1 1 2\n2 2 3\n", ""),
        ("0,2,1\n1,2,1\n2,3,1\n", ""),
        ("n1,n3\n0,2\n1,2\n2,3\n", ""),
        ("n0,n2\nn1,n2\nn2,n3\n", ""),
        ("0,1\n0,2\n1,2\n2,3\n", "graph_header = true"),
        ("0,0,2\n1,1,2\n2,2,3\n", "graph_index = true"),
        ("0,2,1\n1,2,3\n2,3,1\n", "graph_index = false"),
        ("0 2\n1 2\n2 0 1 3\n3 2\n", ""),
        ("2 0 1 3\n", 'graph_layout = "adjacency-list"'),
        ("c a star\np edge 4 3\ne 1 3\ne 2 3\ne 3 4\n", ""),
        ("*Vertices 4\n*Arcs\n*Edges\n1 3\n2 3\n3 4\n", "first_node = 1"),
    ],
)  # fmt: skip
def test_other_programs_tables(edges, text, keys):
    assert edges(text, keys) == STAR


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ("0,0,2\n1,1,2\n2,2,3\n", "", "set graph_index"),
        ("0 1 3\n1 2\n", "", "set graph_layout"),
        ("0 1 3\n1 0 2\n2 1 3\n3 0 2\n", "", "set graph_layout"),
        ("Source,Target,Type\n0,2,Directed\n", "", "symmetrize"),
        ("*Vertices 4\n*Edges\n1 2\n*Arcs\n2 3\n", "", "symmetrize"),
        ("*Vertices 4\n*Edgeslist\n1 2 3\n", "", "edgeslist is not read"),
        ("*Vertices 4\n*Edges\n1 7\n", "", "5 nodes"),
        ("p edge 4 3\ne 1 3\n", "", "declares 3 edges, and lists 1"),
        ("graph [ node [ id 0 ", "", "not valid GML"),
    ],
)
def test_two_readings_or_damage_are_refused(edges, text, keys, cause):
    with pytest.raises(InputError, match=cause):
        edges(text, keys)


def test_a_first_row_of_nodes_is_an_edge_and_skipped_rows_are_told(edges, caplog):
    assert edges("0,1\n1,2\n3,\n2,2\n") == ((0, 1), (1, 2))
    for words in ("graph_header = true", "line 3 (only one node)", "line 4 (an arm always"):
        assert words in caplog.text


def test_a_name_may_start_with_a_hash(edges):
    assert edges("#edges\n#red,tan\nSky Blue,tan\ntan,pink\n", names=NAMES) == STAR


@pytest.mark.parametrize("key", ["name", "label"])
@pytest.mark.parametrize("suffix", ["graphml", "gml"])
def test_names_outrank_ids(edges, key, suffix):
    def text(labels):
        if suffix == "gml":
            nodes = "".join(f'node [ id {k} {key} "{label}" ]\n' for k, label in enumerate(labels))
            links = "".join(f"edge [ source 0 target {k} ]\n" for k in (1, 2, 3))
            return f"graph\n[\n{nodes}{links}]"
        graph = nx.star_graph(["n0", "n1", "n2", "n3"])
        nx.set_node_attributes(graph, dict(zip(graph, labels, strict=True)), key)
        return "\n".join(nx.generate_graphml(graph))

    assert edges(text(["tan", "pink", "#red", "sky blue"]), name=f"g.{suffix}", names=NAMES) == STAR
    with pytest.raises(InputError, match="'pinck' is not an arm"):
        edges(text(["tan", "pinck", "#red", "sky blue"]), name=f"g.{suffix}", names=NAMES)
