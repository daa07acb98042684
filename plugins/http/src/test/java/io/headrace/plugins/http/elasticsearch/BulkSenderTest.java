package io.headrace.plugins.http.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.flow.Target.Refusal;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.config.Settings;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The server fails the items that name a missing pipeline and applies the others. The sender's pause then creates the pipeline. */
class BulkSenderTest {
    private final BulkItem.Maker items = new BulkItem.Maker();
    private final List<Refusal> refusals = new ArrayList<>();
    private int pauses;

    @AutoClose
    private SearchIndex index;

    private BulkSender sender;

    @BeforeEach
    void connect() throws IOException {
        index = new SearchIndex();
        ElasticsearchType.Config config = Settings.of(
                ElasticsearchType.Config.class,
                Map.of(
                        "url",
                        "http://" + index.address(),
                        "user",
                        SearchServer.USER,
                        "password",
                        SearchServer.PASSWORD));
        TargetContext context = (TargetContext) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {TargetContext.class}, (self, method, arguments) -> {
                    assertThat(method.getName()).isEqualTo("waitToRetry");
                    pauses++;
                    return index.search.call("PUT", "/_ingest/pipeline/" + index.index, "{'processors':[]}");
                });
        sender = new BulkSender(config, new Nodes(config.access()), context);
    }

    @Test
    void aRetriedWriteDoesNotEndUpOnTopOfALaterOneAndOtherIdsAreNotSentAgain() throws IOException {
        sender.send(
                List.of(
                        failing(BulkAction.INDEX, "a", "{\"n\":1}"),
                        items.whole(record("{\"n\":2}"), BulkAction.INDEX, address("a"), ""),
                        failing(BulkAction.INDEX, "b", "{}"),
                        items.delete(record("{}"), address("b")),
                        items.whole(record("{}"), BulkAction.CREATE, address("c"), "")),
                refusals);

        assertThat(pauses).isOne();
        assertThat(refusals).isEmpty();
        index.assertDocuments("{'a':{'n':2},'c':{}}");
    }

    @Test
    void aMergeDoesNotOvertakeTheCreateOfItsDocument() throws IOException {
        FlowRecord second = record("{\"b\":2}");
        sender.send(
                List.of(
                        failing(BulkAction.CREATE, "a", "{\"a\":1}"),
                        items.partial(
                                second,
                                BulkAction.MERGE,
                                address("a"),
                                second.fields().json())),
                refusals);

        assertThat(pauses).isOne();
        assertThat(refusals).isEmpty();
        index.assertDocuments("{'a':{'a':1,'b':2}}");
    }

    private BulkItem failing(BulkAction action, String id, String json) {
        return items.whole(record(json), action, address(id), index.index);
    }

    private DocumentAddress address(String id) {
        return new DocumentAddress(index.index, id, "");
    }

    private static FlowRecord record(String json) {
        return new FlowRecord(Route.NONE).loadJson(1, 0, "in", "http", json.getBytes(UTF_8));
    }
}
