package io.headrace.plugins.http.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import io.headrace.testkit.TargetSuite;
import java.io.IOException;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** In the JSON of these tests, a single quote stands for a double one. */
class ElasticsearchTest extends TargetSuite<SearchIndex> {
    private static final String BY_ID = ", documentId: \"${record:value('/id')}\"";
    private static final String OPERATION =
            "{type: expression, attributes: {sdc.operation.type: \"${record:value('/op')}\"}}, {type: remove, fields: [/op]}";

    @Override
    protected SearchIndex newDestination() throws IOException {
        return new SearchIndex();
    }

    @Test
    void aLostReplyAndARewindLeaveOneDocumentForEachPartOfEachRecord() throws IOException {
        start("{type: split, field: /rows}", "");
        destination.relay.dropNextReply();
        deliver("{'rows':[{'n':1},{'n':2}]} {'rows':[{'n':3}]}");
        assertThat(destination.relay.hasDropped()).isTrue();
        assertThat(destination.hits()).hasSize(3);

        start("{type: split, field: /rows}, {type: expression, fields: {/fixed: true}}", "");
        rewind();

        assertThat(destination.values()).hasSize(3).allMatch(value -> value.contains("fixed"));
    }

    @Test
    void theOperationCodesMeanWhatTheyDoInStreamSets() throws IOException {
        start(OPERATION, BY_ID);
        deliver("""
                {'op':1,'id':'created','a':1} {'op':1,'id':'created','a':2}
                {'op':4,'id':'indexed','a':1} {'op':4,'id':'indexed','b':2}
                {'op':4,'id':'updated','a':1} {'op':3,'id':'updated','b':2} {'op':3,'id':'missing'}
                {'op':8,'id':'merged','a':1} {'op':8,'id':'merged','b':2}
                {'op':4,'id':'deleted'} {'op':2,'id':'deleted'} {'op':2,'id':'never there'}
                {'op':7,'id':'unknown'} {'op':4}""");

        destination.assertDocuments("""
                {'created':{'id':'created','a':1}, 'indexed':{'id':'indexed','b':2},
                 'updated':{'id':'updated','a':1,'b':2}, 'merged':{'id':'merged','a':1,'b':2}}""");
        assertThat(server.errorCodes("f"))
                .containsExactlyInAnyOrder(
                        "ELASTICSEARCH_REFUSED",
                        "ELASTICSEARCH_REFUSED",
                        "ELASTICSEARCH_OPERATION",
                        "ELASTICSEARCH_ID");
        assertThat(errors()).contains("document already exists", "document missing");
    }

    @Test
    void aRefusedRecordHasTheServersReasonAndKeepsItsIdWhenRedriven() throws IOException {
        destination.search.call("PUT", "/" + destination.index, "{'mappings':{'properties':{'n':{'type':'long'}}}}");
        start("", "");
        deliver("{'n':1} {'n':'two'} 'no map' {'n':3}");
        assertThat(Subject.numbers(destination.values())).containsExactlyInAnyOrder(1, 3);
        assertThat(server.errorCodes("f"))
                .containsExactlyInAnyOrder("ELASTICSEARCH_REFUSED", "ELASTICSEARCH_NOT_A_MAP");
        assertThat(errors()).contains("failed to parse field [n] of type [long]");

        start("{type: expression, when: \"${str:contains(record:value('/n'), 'two')}\", fields: {/n: 2}}", "");
        assertThat(server.control("f/redrive").outcome()).isEqualTo("200");
        awaitNumbers(3, false);
        rewind();
        awaitNumbers(3, false);
    }

    @Test
    void anUpdateThatFailsTheWholeRequestIsFoundAndKeptApart() throws IOException {
        start("", BY_ID + ", defaultOperation: merge");
        deliver("{'id':1} {'id':2,'a':1,'a':2} {'id':3}");

        destination.assertDocuments("{'1':{'id':1},'3':{'id':3}}");
        assertThat(errors()).contains("Duplicate field");
    }

    @Test
    void aRecordsTextStaysTextInTheActionLine() throws IOException {
        server.start("flows: {f: {from: in, targets: [{" + destination.access() + BY_ID
                + ", routing: \"${record:value('/id')}\", index: \"" + destination.index
                + "${record:value('/to')}\"}]}}");
        String id = "a\\\"}}\\n{\\\"delete\\\":{\\\\ ø😀";
        deliver("{'id':'" + id + "','to':'-ø'} {'id':1,'to':'*'} {'id':2,'to':'A'} {'id':'" + "x".repeat(513) + "'}");

        destination.assertDocuments("{'" + id + "':{'id':'" + id + "','to':'-ø'}}");
        assertThat(destination.hits().get(0).get("_index").asText()).isEqualTo(destination.index + "-ø");
        assertThat(server.errorCodes("f"))
                .containsExactly("ELASTICSEARCH_INDEX", "ELASTICSEARCH_INDEX", "ELASTICSEARCH_ID");
    }

    @Test
    void aRequestThatIsTooLargeIsSplitUntilOnlyAnOversizedRecordFails() throws IOException {
        destination.search.call("PUT", "/" + destination.index, "{'mappings':{'dynamic':false}}");
        start("", "");
        deliver(IntStream.rangeClosed(0, 6)
                .mapToObj(n -> "{'n':%d,'pad':'%s'}".formatted(n, "x".repeat(n == 0 ? 1_100_000 : 300_000)))
                .collect(Collectors.joining(" ")));

        awaitNumbers(6, false);
        assertThat(server.errorCodes("f")).containsExactly("ELASTICSEARCH_TOO_LARGE");
    }

    @Test
    void anIndexThatAnswers429StallsTheFlowUntilItTakesWritesAgain() throws IOException {
        destination.search.call(
                "PUT", "/" + destination.index, "{'settings':{'index.blocks.read_only_allow_delete':true}}");
        start("", "");
        post(1, 5);
        assertThat(server.awaitState("f", "retrying")).contains("429", "cluster_block_exception");

        destination.search.call(
                "PUT", "/" + destination.index + "/_settings", "{'index.blocks.read_only_allow_delete':null}");

        awaitNumbers(5, false);
        assertThat(server.errorCodes("f")).isEmpty();
    }

    @Test
    void aDataStreamTakesARepeatedCreateAsDoneButNotAnotherRecordWithItsId() throws IOException {
        destination.search.call(
                "PUT",
                "/_index_template/" + destination.index,
                "{'index_patterns':['" + destination.index + "'],'data_stream':{}}");
        start("", BY_ID);
        send("{'id':1,'@timestamp':1} {'id':2,'@timestamp':2}");
        assertThat(server.awaitState("f", "retrying")).contains("Set dataStream: true");

        server.stop();
        destination.relay.dropNextReply();
        start("", BY_ID + ", dataStream: true").awaitDelivered("f");
        rewind();
        assertThat(destination.relay.hasDropped()).isTrue();
        assertThat(server.errorCodes("f")).isEmpty();

        deliver("{'id':2,'@timestamp':3}");
        destination.assertDocuments("{'1':{'id':1,'@timestamp':1},'2':{'id':2,'@timestamp':2}}");
        assertThat(server.errorCodes("f")).containsExactly("ELASTICSEARCH_REFUSED");
    }

    @Test
    void aMissingPipelineStallsTheFlowAndAFailingOneFailsTheRecord() throws IOException {
        destination.search.assumeModule("ingest-common");
        start("", BY_ID + ", pipeline: " + destination.index);
        send("{'id':1,'a':1} {'id':2}");
        assertThat(server.awaitState("f", "retrying")).contains("Create the pipeline");

        destination.search.call(
                "PUT",
                "/_ingest/pipeline/" + destination.index,
                "{'processors':[{'rename':{'field':'a','target_field':'b','on_failure':[{'fail':{'message':'It has no a'}}]}}]}");

        server.awaitDelivered("f");
        destination.assertDocuments("{'1':{'id':1,'b':1}}");
        assertThat(errors()).contains("It has no a");
    }

    @Test
    void theNextUrlIsUsedWhenANodeIsDown() throws IOException {
        String url = "'http://" + destination.address() + "'";
        server.start("flows: {f: {from: in, targets: [{"
                + destination.keys().replace(url, "['http://127.0.0.1:" + Relay.freePort() + "', " + url + "]")
                + "}]}}");
        post(1, 3);
        awaitNumbers(3, false);
    }

    @Test
    void changesFindTheirDocumentByKeyAndLeaveColumnsThatWereNotSent() throws IOException {
        destination.search.assumeModule("lang-painless");
        start("", "");
        change(
                "{'op':'c','after':{'id':1,'body':'long','n':1,'tags':{'a':1,'b':2}}}",
                "{'op':'u','after':{'id':1,'n':null,'tags':{'a':3}}}",
                "{'op':'c','after':{'id':2,'body':'kept','n':1}}",
                "{'op':'u','before':{'id':2},'after':{'id':3,'n':2}}",
                "{'op':'c','after':{'id':2,'body':'new'}}",
                "{'op':'u','after':{'id':4,'n':4}}",
                "{'op':'c','after':{'id':5}}",
                "{'op':'d','before':{'id':5}}");
        String expected = """
                {'1':{'id':1,'body':'long','n':null,'tags':{'a':3}}, '2':{'id':2,'body':'new'},
                 '3':{'id':3,'body':'kept','n':2}, '4':{'id':4,'n':4}}""";
        destination.assertDocuments(expected);

        rewind();

        destination.assertDocuments(expected);
        assertThat(server.errorCodes("f")).isEmpty();
    }

    @Test
    void aKeyChangeThatIsRepeatedAfterItsDeleteKeepsTheUnsentColumns() throws IOException {
        start("", ", documentId: \"row-${record:value('/id')}\"");
        change("{'op':'c','after':{'id':1,'body':'kept'}}", "{'op':'c','after':{'id':2,'body':'gone'}}");
        destination.droppedAt = "{\"delete\":{\"_index\":\"" + destination.index + "\",\"_id\":\"row-1\"";
        destination.relay.dropNextReply();

        change(
                "{'op':'d','before':{'id':2}}",
                "{'op':'u','before':{'id':1},'after':{'id':2}}",
                "{'op':'c','after':{'id':1,'body':'new'}}");

        assertThat(destination.relay.hasDropped()).isTrue();
        destination.assertDocuments("{'row-1':{'id':1,'body':'new'},'row-2':{'id':2,'body':'kept'}}");
    }

    @Test
    void aWholeRowWithACompositeKeyMovesToItsNewKey() throws IOException {
        start("{type: expression, attributes: {jdbc.columnTypes: '{\"a\":\"text\",\"b\":\"text\"}'}}", "");
        server.post("in?envelope=debezium&keys=a,b", json("""
                {'op':'c','after':{'a':'x:y','b':'z'},'source':{'table':'t'}} {'op':'c','after':{'a':'x','b':'y:z'},'source':{'table':'t'}}
                {'op':'u','before':{'a':'x','b':'y:z'},'after':{'a':'x','b':'w'},'source':{'table':'t'}}"""));
        server.awaitDelivered("f");

        destination.assertDocuments("{'x%3Ay:z':{'a':'x:y','b':'z'},'x:w':{'a':'x','b':'w'}}");
    }

    @Test
    void aTruncateEmptiesOnlyAnIndexThatIsKnownToBeItsTables() throws IOException {
        destination.search.assumeModule("reindex");
        String[] changes = {"{'op':'c','after':{'id':1}}", "{'op':'t'}", "{'op':'c','after':{'id':2}}"};
        start("", "");
        change(changes);
        destination.assertDocuments("{'1':{'id':1},'2':{'id':2}}");
        assertThat(server.errorCodes("f")).containsExactly("ELASTICSEARCH_TRUNCATE");

        server.start("flows: {f: {from: in, targets: [{id: t, " + destination.access() + "}]}}");
        change(changes);

        destination.assertDocuments("{'2':{'id':2}}");
    }

    @Test
    void aMaskedKeyStopsTheFlow() throws IOException {
        start("{type: mask, fields: [/id]}", "");
        server.post("in?envelope=debezium&keys=id", json("{'op':'c','after':{'id':'a'},'source':{'table':'t'}}"));

        await().untilAsserted(() -> assertThat(server.flow("f").toString()).contains("KEY_MASKED"));
        assertThat(destination.hits()).isEmpty();
    }

    @Test
    void mistakesInTheConfigAreNamed() {
        assertThatThrownBy(() -> start("", ", apiKey: k")).hasMessageContaining("two ways to log in");
        assertThatThrownBy(() -> start("", ", dataStream: true, defaultOperation: delete"))
                .hasMessageContaining("only takes new");
        assertThatThrownBy(() ->
                        server.start("flows: {f: {from: in, targets: [{" + destination.access() + ", index: Logs}]}}"))
                .hasMessageContaining("'Logs' cannot be the name of an index");
    }

    private void send(String records) throws IOException {
        assertThat(server.post("in", json(records)).outcome()).isEqualTo("200");
    }

    private void deliver(String records) throws IOException {
        send(records);
        server.awaitDelivered("f");
    }

    /** Delivers Debezium messages of a table that has the key {@code id} and the index's name in capitals. */
    private void change(String... messages) throws IOException {
        String source = "{'source':{'table':'" + destination.index.toUpperCase(Locale.ROOT) + "'},";
        String body = Stream.of(messages)
                .map(message -> source + message.substring(1))
                .collect(Collectors.joining("\n"));
        assertThat(server.post("in?envelope=debezium&keys=id", json(body)).outcome())
                .isEqualTo("200");
        server.awaitDelivered("f");
    }

    private void rewind() throws IOException {
        assertThat(server.control("f/rewind?to=1").outcome()).isEqualTo("200");
        server.awaitDelivered("f");
    }

    private String errors() throws IOException {
        return server.records("errors.f").toString();
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }
}
