package io.headrace.plugins.couchbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.engine.value.FieldPath;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.lookup.BackendOptions;
import io.headrace.kit.lookup.CouchbaseOptions;
import io.headrace.plugins.stages.lookup.Lookup;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import io.headrace.testkit.StageHarness;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CouchbaseLookupTest {
    @RegisterExtension
    static final LoopbackOnly NAMESPACE = new LoopbackOnly();

    @Test
    void findsAWholeDocumentWithItsCurrentCas() throws Exception {
        try (MockBucket bucket = new MockBucket();
                StageHarness lookup = lookup(bucket.keys())) {
            String cas = bucket.put("7", "{\n \"name\": \"Åsa\", \"debt\": 12345678901234567890.10}");
            StageHarness.Emitted found = lookup.run("{\"id\":7}").records().get(0);
            assertThat(found.value())
                    .isEqualTo("{\"id\":7,\"row\":{\"name\":\"Åsa\",\"debt\":12345678901234567890.10}}");
            assertThat(found.attributes()).containsEntry("couchbase.cas", cas);

            String newCas = bucket.put("7", "{}");
            assertThat(lookup.run("{\"id\":7.0}").records().get(0).attributes()).containsEntry("couchbase.cas", newCas);
            assertThat(newCas).isNotEqualTo(cas);

            for (String id : List.of("8", "null", "\"\"")) {
                StageHarness.Emitted missed =
                        lookup.run("{\"id\":" + id + "}").records().get(0);
                assertThat(missed.value()).endsWith("\"row\":null}");
                assertThat(missed.attributes()).doesNotContainKey("couchbase.cas");
            }

            bucket.put("blob", "no json");
            assertThat(lookup.run("{\"id\":\"blob\"}").faultCodes()).containsExactly("LOOKUP_NOT_JSON");
            assertThat(lookup.run("{\"id\":\"" + "k".repeat(251) + "\"}").faultCodes())
                    .containsExactly("LOOKUP_KEY_INVALID");
            assertThat(lookup.run("{\"id\":\"" + "k".repeat(250) + "\"}").faultCodes())
                    .isEmpty();
        }
    }

    @Test
    void findsSubDocumentsAndGivesNullForAPathThatIsAbsent() throws Exception {
        try (MockBucket bucket = new MockBucket();
                StageHarness lookup = lookup(
                        bucket.keys() + ", paths: {city: address.city, tag: 'tags[1]', fax: fax, odd: tags.x}")) {
            String cas = bucket.put("a", "{\"address\":{\"city\":\"Oslo\"},\"tags\":[1,{\"b\":2}],\"rest\":0}");
            StageHarness.Emitted found = lookup.run("{\"id\":\"a\"}").records().get(0);
            assertThat(found.value())
                    .isEqualTo(
                            "{\"id\":\"a\",\"row\":{\"city\":\"Oslo\",\"tag\":{\"b\":2},\"fax\":null,\"odd\":null}}");
            assertThat(found.attributes()).containsEntry("couchbase.cas", cas);
            assertThat(lookup.run("{\"id\":\"b\"}").values()).containsExactly("{\"id\":\"b\",\"row\":null}");
            bucket.put("blob", "no json");
            assertThat(lookup.run("{\"id\":\"blob\"}").faultCodes()).containsExactly("LOOKUP_NOT_JSON");
        }
    }

    @Test
    void aFlowWaitsOutAWrongPasswordAndAnOutageAndLosesNothing() throws Exception {
        LocalServer server = new LocalServer();
        server.beforeEach(null);
        try (MockBucket bucket = new MockBucket()) {
            bucket.put("1", "true");
            String flow =
                    "flows: {f: {from: [in], stages: [{type: lookup, %s}], targets: [{type: stream, stream: out}]}}";
            server.start(flow.formatted(
                    stage(bucket.keys().replace(MockBucket.PASSWORD, Subject.WRONG_SECRET) + ", timeout: 1s")));
            server.post("in", "{\"id\":1}");
            Subject.eventually(() -> assertThat(server.flow("f").toString())
                    .contains("couchbase://127.0.0.1", "Check user, password and bucket")
                    .doesNotContain(Subject.WRONG_SECRET));
            server.start(flow.formatted(stage(bucket.keys() + ", timeout: 1s")));
            server.awaitValues("out", "{\"id\":1,\"row\":true}");

            bucket.node().shutdown();
            server.post("in", "{\"id\":2}");
            server.awaitState("f", "retrying");
            bucket.node().startup();
            server.awaitValues("out", "{\"id\":1,\"row\":true}", "{\"id\":2,\"row\":null}");
            assertThat(server.errorCodes("f")).isEmpty();
        } finally {
            server.afterEach(null);
        }
    }

    @Test
    void theStagesProbeNamesEachMistake() throws Exception {
        try (MockBucket bucket = new MockBucket()) {
            String nowhere = "couchbase://127.0.0.1:" + Relay.freePort();
            awaitProbe(bucket, "timeout", "10s", "logged in as shop, and can read shop._default._default");
            awaitProbe(bucket, "collection", "other", "Check scope and collection");
            awaitProbe(bucket, "password", Subject.WRONG_SECRET, "Check user, password");
            awaitProbe(bucket, "url", nowhere, nowhere, "cannot be reached");
            awaitProbe(bucket, "bucket", "other", "bucket other", "Data Reader");
        }
    }

    @Test
    void aConfigThatCannotWorkIsRefused() {
        String keys = "url: 'couchbase://127.0.0.1', user: u, password: p, bucket: b";
        assertThatThrownBy(() -> lookup(keys.replace("couchbase:", "http:")))
                .hasMessageContaining("must start with couchbase://");
        assertThatThrownBy(() -> lookup(keys + ", paths: {a: ''}")).hasMessageContaining("empty path");
        assertThatThrownBy(() -> StageHarness.of(
                        new Lookup(), "key: [\"${record:value('/a')}\", b], into: /row, couchbase: {" + keys + "}"))
                .hasMessageContaining("key must be one expression");
    }

    private static String stage(String keys) {
        return "key: \"${record:value('/id')}\", into: /row, couchbase: {" + keys + "}";
    }

    private static StageHarness lookup(String keys) {
        return StageHarness.of(new Lookup(), stage(keys));
    }

    /** On a busy machine a connection can outlast the probe's timeout, which then reports another cause. */
    private static void awaitProbe(MockBucket bucket, String setting, String value, String... words) {
        await().atMost(Duration.ofSeconds(45))
                .pollInSameThread()
                .untilAsserted(() -> assertThat(probe(bucket, setting, value))
                        .contains(words)
                        .doesNotContain(Subject.WRONG_SECRET));
    }

    /** What the probe says, or its failure, with one setting changed. */
    private static String probe(MockBucket bucket, String setting, String value) {
        Map<String, String> texts = new HashMap<>(Map.of(
                "url",
                "couchbase://127.0.0.1:" + bucket.node().getPort(),
                "user",
                "shop",
                "password",
                MockBucket.PASSWORD,
                "bucket",
                "shop",
                "timeout",
                "1500ms"));
        texts.put(setting, value);
        BackendOptions backend = new BackendOptions(Map.of("couchbase", Settings.of(CouchbaseOptions.class, texts)));
        Lookup.Config config = new Lookup.Config(
                List.of(Expression.parse("${record:value('/id')}")),
                FieldPath.parse("/row"),
                Lookup.OnMissing.PASS,
                null,
                List.of(),
                null,
                null,
                List.of(),
                null,
                ReadOptions.DEFAULTS,
                backend);
        try {
            return new Lookup().probe(config).orElseThrow();
        } catch (IOException e) {
            return e.getMessage();
        }
    }
}
