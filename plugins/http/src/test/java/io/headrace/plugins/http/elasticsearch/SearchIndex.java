package io.headrace.plugins.http.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Json;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** An index that does not exist yet, and any others whose names start with its name. */
final class SearchIndex extends Destination {
    final SearchServer search = SearchServer.get();
    final String index = "i" + UUID.randomUUID().toString().substring(0, 8);

    /** The relay can drop the reply to a request that has this text. */
    volatile String droppedAt = "/_bulk";

    SearchIndex() throws IOException {
        relay = new Relay(search.port(), request -> request.contains(droppedAt));
    }

    /** The keys that lead to the server. */
    String access() {
        return "type: elasticsearch, url: 'http://%s', user: %s, password: %s"
                .formatted(address(), SearchServer.USER, SearchServer.PASSWORD);
    }

    @Override
    public String keys() {
        return access() + ", index: " + index;
    }

    /** A repeat overwrites its own document, so no test may see one. */
    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public boolean isOrdered() {
        return false;
    }

    @Override
    public Map<String, String> mistakes() {
        return search.call("GET", "/_nodes/plugins", "")
                        .findValuesAsText("name")
                        .contains("x-pack-security")
                ? Map.of(keys().replace(SearchServer.PASSWORD, WRONG_SECRET), "Check the credentials")
                : Map.of();
    }

    List<JsonNode> hits() {
        search.call("POST", "/" + index + "*/_refresh", "");
        List<JsonNode> hits = new ArrayList<>();
        // A new index may have no shard to search yet, which is then an empty result.
        search.call(
                "GET",
                "/_cluster/health/" + index + "*?wait_for_no_initializing_shards=true&wait_for_active_shards=0",
                "");
        search.call("GET", "/" + index + "*/_search?size=10000", "")
                .at("/hits/hits")
                .forEach(hits::add);
        return hits;
    }

    /** Asserts that there are exactly these documents, as a JSON object by id in which single quotes stand for double ones. */
    void assertDocuments(String expected) {
        Map<String, JsonNode> found = new HashMap<>();
        hits().forEach(hit -> assertThat(found.put(hit.get("_id").asText(), hit.get("_source")))
                .isNull());
        Map<String, JsonNode> wanted = new HashMap<>();
        Json.parse(expected.replace('\'', '"'))
                .properties()
                .forEach(each -> wanted.put(each.getKey(), each.getValue()));
        assertThat(found).isEqualTo(wanted);
    }

    @Override
    public List<String> values() {
        return hits().stream().map(hit -> hit.get("_source").toString()).toList();
    }

    @Override
    public String colourKeys() {
        return ", routing: \"${record:attribute('colour.of-it')}\"";
    }

    @Override
    public void assertColoured() {
        assertThat(hits())
                .singleElement()
                .satisfies(hit -> assertThat(hit.path("_routing").asText()).isEqualTo("blå"));
    }

    @Override
    public Map.Entry<String, String> poison() {
        return Map.entry("sdc.operation.type", "5");
    }
}
