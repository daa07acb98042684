package io.headrace.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.luben.zstd.Zstd;
import io.headrace.core.block.Block;
import io.headrace.rig.Output;
import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EraseTest {
    private static final String SECRET = "ada@example.org";
    private static final String WHERE = "record:value('/email') == '" + SECRET + "'";
    private static final String TWO = "[{\"id\":1,\"email\":\"" + SECRET + "\"},{\"id\":2,\"email\":\"kept\"}]";
    private static final String FLOWS = """
 flows:
   rename:
     from: users
     stages: [{type: expression, fields: {/contact: "${record:value('/email')}", /email: hidden}}]
     targets: [{type: stream, stream: contacts}]
   land:
     from: contacts
     targets:
       - {id: out, type: files, root: out, maxRecords: 1}
       - {id: strict, type: stream, stream: strict, requiredFields: /missing}
 """;

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aRecordGoesWithAllThatWasMadeFromItAndLeavesNoBytes() throws IOException {
        server.start(FLOWS).post("users", TWO, "Idempotency-Key", "k");
        await().until(() -> server.values("errors.land").size() == 2);
        server.start(FLOWS).control("land/redrive"); // The restart has the first segment compressed.
        await().until(() -> server.values("errors.land").size() == 4
                && server.metric("headrace_journal_rewritten_segments_total") > 0);

        JsonNode planned = erase(WHERE, "&stream=users").json();
        assertThat(planned.get("streams").toString())
                .isEqualTo("{\"_redrive.land\":1,\"contacts\":1,\"errors.land\":2,\"users\":1}");
        assertThat(filesWith(SECRET)).hasSize(2);

        JsonNode done = erase(WHERE, "&stream=users&yes=true").json();
        assertThat(done.get("seqs")).isEqualTo(planned.get("seqs"));
        assertThat(filesWith(SECRET)).isEmpty();
        assertThat(server.values("errors.land")).hasSize(2).allMatch(value -> value.contains("kept"));
        assertThat(server.post("users", TWO, "Idempotency-Key", "k")
                        .json()
                        .get("first")
                        .asInt())
                .isEqualTo(1);
        assertThat(server.values("events.erase"))
                .singleElement()
                .asString()
                .startsWith("{\"erase\":1,\"record-count\":5,");

        assertThat(done.at("/targets/0/files"))
                .singleElement()
                .satisfies(file -> assertThat(Path.of(file.asText())).content().contains(SECRET));
        assertThat(done.at("/targets/0/rewind").asText()).isEqualTo("headrace flow rewind land --to 3 --replace");
        assertThat(done.at("/targets/0/repeats").toString()).isEqualTo("[\"strict\"]");
        server.control("land/rewind?to=3&replace=true");
        server.settle("land");
        assertThat(Output.lines(server.folder().resolve("out")))
                .singleElement()
                .asString()
                .contains("kept");
        assertThat(erase("true", "&yes=true").json().at("/streams/events.erase").isMissingNode())
                .isTrue();
    }

    @Test
    void aFlowThatIsBehindNeverDeliversTheRecord() throws IOException {
        server.start(FLOWS).control("rename/pause");
        server.post("users", TWO);
        erase(WHERE, "&yes=true");
        server.control("rename/resume");
        await().until(() -> !server.values("contacts").isEmpty());
        assertThat(server.values("contacts")).singleElement().asString().contains("kept");
        assertThat(server.flow("land").get("state").asText()).isEqualTo("running");
    }

    @Test
    void aChangeThatStaysLosesItsBeforeImageAndItsFormerKey() throws IOException {
        server.start();
        change("email", "u", "{\"email\":\"" + SECRET + "\"}", "{\"email\":\"new\"}");
        assertThat(erase(WHERE, "&yes=true").json().get("beforeImages").asInt()).isEqualTo(1);
        assertThat(server.values("shop")).containsExactly("{\"email\":\"new\"}");
        assertThat(filesWith(SECRET)).isEmpty();
    }

    @Test
    void itWarnsOfADeleteWhoseRowWouldComeBackAndOfAConditionThatFails() throws IOException {
        server.start();
        change("id", "c", "null", "{\"id\":1,\"email\":\"earlier\"}");
        change("id", "d", "{\"id\":1,\"email\":\"" + SECRET + "\"}", "null");
        change("id", "d", "{\"id\":2,\"email\":\"" + SECRET + "\"}", "null");
        assertThat(erase(WHERE, "").json().get("warnings"))
                .singleElement()
                .asString()
                .contains("stream 'shop'", "these deletes go: 2.");
        assertThat(erase("record:value('/id') == 1", "").json().get("warnings")).isEmpty();
        assertThat(erase("record:value('/email') > 1", "").json().get("warnings"))
                .singleElement()
                .asString()
                .contains("fails for 3 of");
    }

    @Test
    void itNamesTheRecordsThatStayAlthoughTheyHoldTheConditionsText() throws IOException {
        server.start().post("users", TWO);
        server.post("notes", "{\"text\":\"write to " + SECRET + "\"}");
        assertThat(erase(WHERE, "&yes=true").json().get("warnings"))
                .singleElement()
                .asString()
                .contains(SECRET, "stay: 1 in notes.");
    }

    @Test
    void itOffersNoRewindThatRetentionWouldRefuse() throws IOException {
        server.start(
                        "streams: {debug: {retain: {age: 1s}}}",
                        "flows: {f: {from: [users, debug], targets: [{type: files, root: out}]}}")
                .post("users", TWO);
        server.post("debug", "3");
        await().until(() -> server.values("debug").isEmpty());
        JsonNode target = erase(WHERE, "&yes=true").json().at("/targets/0");
        assertThat(target.get("files")).hasSize(1);
        assertThat(target.has("rewind")).isFalse();
    }

    @Test
    void aMistakeErasesNothing() throws IOException {
        server.start().post("users", TWO);
        for (String mistake : List.of("&stream=user", "&stream=", "&streams=users", "&yes=sure")) {
            assertThat(erase("true", mistake + (mistake.contains("yes") ? "" : "&yes=true"))
                            .outcome())
                    .as(mistake)
                    .isEqualTo("400 BAD_PARAMETER");
        }
        assertThat(erase("", "&yes=true").outcome()).isEqualTo("400 BAD_PARAMETER");
        assertThat(server.get("/v1/erase?where=true&yes=true").outcome()).isEqualTo("405 METHOD_NOT_ALLOWED");
        Path staged =
                Files.createDirectories(server.data().resolve("staging/gone")).resolve("part.json");
        Files.writeString(staged, SECRET);
        assertThat(erase("true", "&yes=true").body()).contains("FLOW_CONFLICT", staged.toString());
        assertThat(server.values("")).hasSize(2);
    }

    private void change(String key, String operation, String before, String after) throws IOException {
        assertThat(server.post(
                                "shop?envelope=debezium&keys=" + key,
                                "{\"op\":\"%s\",\"before\":%s,\"after\":%s,\"source\":{\"db\":\"d\",\"table\":\"t\"}}"
                                        .formatted(operation, before, after))
                        .outcome())
                .isEqualTo("200");
    }

    private Client.Reply erase(String where, String options) throws IOException {
        return server.call(
                "admin", "POST", "/v1/erase?where=" + URLEncoder.encode(where, UTF_8) + options, new byte[0]);
    }

    /** Searches each file of the data folder as it is, and every compressed block in it, without the journal's readers. */
    private List<Path> filesWith(String text) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(server.data())) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(each -> !each.endsWith("lock"))
                    .toList()) {
                byte[] bytes = Files.readAllBytes(file);
                StringBuilder content = new StringBuilder(new String(bytes, ISO_8859_1));
                Block block = new Block(ByteBuffer.wrap(bytes));
                for (int at = 0; at + Block.HEADER_BYTES <= bytes.length; at += Integer.BYTES) {
                    if (block.bytes().getInt(at, ByteOrder.LITTLE_ENDIAN) == Block.MAGIC
                            && block.at(at).version() == Block.COMPRESSED_VERSION) {
                        content.append(new String(
                                Zstd.decompress(
                                        Arrays.copyOfRange(bytes, block.bodyOffset(), at + block.length()),
                                        Block.MAX_BYTES),
                                ISO_8859_1));
                    }
                }
                if (content.indexOf(text) >= 0) {
                    found.add(file);
                }
            }
        }
        return found;
    }
}
