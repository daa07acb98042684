package io.headrace.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.engine.io.Documents;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** Drives every view by keyboard. The screenshots are left in {@code server/tests/target/screenshots}. */
class ConsoleTest {
    @RegisterExtension
    static final Chromium browser = new Chromium();

    private static final String CONFIG = """
            flows:
              land:
                from: [orders]
                stages:
                  - {id: price, type: expression, fields: {/gross: "${record:value('/net') * 1.25}"}, attributes: {targetDirectory: "${record:value('/region')}"}}
                  - {id: tidy, type: remove, fields: [/card]}
                  - {id: big, type: filter, keep: "${record:value('/net') > 10}"}
                targets: [{id: lake, type: files, root: out, directoryInHeader: true}, {id: next, type: stream, stream: priced}]
              mirror:
                from: [shop]
                targets: [{id: copy, type: jdbc, url: "jdbc:sqlite:copy.db", drift: true}]
            """;
    private static final String ORDER =
            "{\"id\":12345678901234567890,\"region\":\"north\",\"net\":80.10,\"card\":\"4000\"}";
    private static final String UPDATE =
            "{\"op\":\"u\",\"before\":{\"id\":1,\"name\":\"Ada\"},\"after\":{\"id\":1,\"name\":\"Grace\"},\"source\":{\"connector\":\"postgresql\",\"table\":\"people\",\"txId\":7,\"lsn\":9}}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void anEmptyServerSaysWhatToDo() throws IOException {
        server.start();
        open("");
        browser.awaitText("main", "No records yet.", "curl", "No flows yet.");
        browser.shoot("overview-empty");
        browser.press("Journal");
        browser.awaitText("main", "No records here.");
        browser.shoot("journal-empty");
        browser.press("Errors");
        browser.awaitText("main", "No open error records.");
        browser.shoot("errors-empty");

        browser.press("Overview");
        browser.awaitText("main", "No records yet.");
        server.stop();
        browser.awaitText("#trouble", "does not answer");
    }

    @Test
    void theOverviewShowsRatesAndPausesResumesAndRewindsAfterADryRun() throws IOException {
        server.start(CONFIG).post("shop?envelope=debezium&keys=id", UPDATE);
        open("");
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> {
                    server.post("orders", ORDER.repeat(100));
                    return browser.text("[aria-label='Flow land']")
                            .matches("(?s).*[1-9][\\d,]*/s · .*waiting.* · latency.*");
                });
        assertThat(browser.driver.findElements(By.cssSelector(".graph path"))).hasSize(4);
        browser.shoot("overview-busy");
        server.awaitDelivered("land");

        browser.press("Pause land");
        browser.awaitText("[aria-label='Flow land']", "paused", "Resume");
        browser.type(Keys.ENTER); // The button has kept the focus.
        server.awaitState("land", "running");
        browser.press("Rewind land");
        browser.enter("to", "earliest", Keys.ENTER);
        browser.awaitText("dialog", "Dry run: generation 2 would start at sequence 1", "lake delivers sequences 1 to");
        browser.shoot("rewind");
        browser.tabTo("replace").type(Keys.SPACE);
        assertThat(browser.driver.findElement(By.cssSelector("dialog .primary")).isEnabled())
                .as("this is no longer what the dry run showed")
                .isFalse();
        browser.press("Show dry run");
        browser.awaitText("dialog", "Dry run:");
        assertThat(server.flow("land").get("generation").asInt()).isOne();
        browser.press("Rewind");
        browser.awaitText("dialog", "Done: generation 2 starts");
        browser.type(Keys.ESCAPE);
        browser.awaitText("[aria-label='Flow land']", "generation 2");
    }

    @Test
    void theJournalPagesJumpsFiltersAndFollows() throws IOException {
        server.start()
                .post(
                        "s",
                        IntStream.rangeClosed(1, 60_000)
                                .mapToObj(n -> "{\"n\":" + n + "}")
                                .collect(Collectors.joining()));
        open("#journal");
        browser.awaitText("main", "50 records in sequences 59,951 to 60,000.");
        browser.press("Older");
        browser.awaitText("main", "59,901 to 59,950.");
        browser.enter("from", "1h", Keys.ENTER);
        browser.awaitText("main", "sequences 1 to 50.");
        browser.enter("from", "777", Keys.ENTER);
        browser.press("Newer");
        browser.awaitText("main", "827 to 876.");
        browser.enter("from");
        browser.enter("where", "record:valu('/n')", Keys.ENTER);
        browser.awaitText("main [role=alert]", "record:value");
        browser.enter("where", "record:value('/n') % 25000 == 7", Keys.ENTER);
        browser.awaitText("main", "3 records in sequences 1 to 60,000.", "50007", "25007");

        browser.press("Follow live");
        server.post("s", "{\"n\":8} {\"n\":75007}");
        browser.awaitText("tbody", "75007", "50007");
        assertThat(browser.text("tbody")).doesNotContain("{\"n\":8}");
    }

    @Test
    void aRecordShowsItsHeadersItsTraceAndWhatExpressionsMakeOfIt() throws IOException {
        server.startHeld(CONFIG).post("shop?envelope=debezium&keys=id", UPDATE);
        server.post("orders", ORDER + "{\"net\":1}", "X-Till", "7");
        open("#journal");
        browser.awaitText("tbody", "UPDATE");
        browser.tabTo("3").type(Keys.DOWN, Keys.DOWN, Keys.ENTER);
        browser.awaitText(
                "aside",
                "Value",
                "Grace",
                "Before image",
                "Ada",
                "Attributes",
                "sdc.operation.type 3",
                "Change headers",
                "Q_H_OPERATION UPDATE",
                "Internal attributes",
                "sourceId http::1");
        browser.shoot("record");
        browser.shootOnPhone("record");
        browser.type(Keys.ESCAPE, Keys.UP, Keys.ENTER);
        browser.awaitText("aside", "12345678901234567890", "80.10", "x-till 7");

        browser.press("Trace");
        browser.awaitText(
                "aside",
                "price (expression)",
                "/gross added 100.125",
                "targetDirectory added \"north\"",
                "tidy (remove)",
                "/card removed",
                "big (filter)",
                "Nothing changed.",
                "Target lake (files)",
                "takes it",
                "directory north",
                "Target next (stream)",
                "stream priced");
        browser.shoot("trace");
        browser.press("Save as a test case");
        browser.awaitText(
                "aside", "Download land-2.yaml", "flow: land", "id: 12345678901234567890", "directory: north");
        browser.shoot("trace-saved");
        browser.shootOnPhone("trace-saved");
        browser.tabTo("flow").type("mirror");
        browser.awaitText("aside", "The flow does not read the stream orders. It reads shop.");
        browser.press("Expression");
        browser.enter("expression");
        browser.tabTo("headers").type("x-till", Keys.ENTER);
        browser.awaitText("aside", "Result: STRING", "\"7\"");
        browser.type(" ");
        browser.tabTo("functions").type("record:seq", Keys.ENTER);
        browser.awaitText("aside", "\"7 2\"");
        browser.shoot("expression");
        browser.enter("expression", "${env:get('HOME')}");
        browser.awaitText("aside [role=alert]", "only in a config");

        browser.press("Trace");
        browser.press("3");
        browser.awaitText("aside", "Record 3", "big (filter)", "It drops the record.");
    }

    @Test
    void stallsShowTheirReasonAndErrorsAreGroupedAndRedriven() throws IOException {
        server.start(CONFIG.replace("jdbc:sqlite:copy.db", "jdbc:postgresql://127.0.0.1:1/copy"))
                .post("orders", "{\"net\":\"x\"} {\"net\":\"y\"} {\"net\":99,\"region\":\"../..\"}");
        try (Line line = server.connect("tcp")) {
            line.write("oops\n").finish();
        }
        server.awaitDelivered("land");
        open("");
        browser.awaitText("[aria-label='Flow mirror']", "retrying", "refused");
        browser.shoot("overview-failing");
        browser.shootOnPhone("overview-failing");
        browser.press("Errors");
        browser.awaitText("[aria-label='Errors of land']", "2 price EXPR_03", "'y'", "1 lake");
        browser.awaitText("[aria-label='Errors of tcp']", "JSON_SYNTAX");
        browser.shoot("errors");
        browser.shootOnPhone("errors");

        browser.press(server.records("errors.land").get(0).get("seq").asLong() + 1 + "");
        browser.awaitText("aside", "EXPR_03");
        browser.press("Trace");
        browser.awaitText("aside", "price (expression)", "'y' is not a number");
        browser.shoot("trace-failing");
        browser.press(server.records("errors.land").get(2).get("seq").asLong() + "");
        browser.awaitText("aside", "Target lake (files)", "It refuses the record: DIRECTORY_OUTSIDE_ROOT");
        browser.shoot("trace-refused");
        browser.press("Errors");
        browser.awaitText("main", "Redrive all");
        browser.press("Redrive all of land");
        browser.awaitText("main", "3 records sent back to land");
    }

    @Test
    void markupShowsAsText() throws IOException {
        String markup = "<img src=x onerror=alert(1)><b>";
        server.start(CONFIG).post("orders", Documents.write(Map.of("net", markup, markup, 1)), "X-Note", markup);
        server.awaitDelivered("land");

        for (String view : List.of(
                "#journal?seq=1",
                "#errors",
                "#journal?stream=" + URLEncoder.encode(markup, UTF_8) + "&from=" + URLEncoder.encode(markup, UTF_8))) {
            open(view);
            browser.awaitText("main", markup);
            assertThat(browser.driver.findElements(By.cssSelector("main img, main b")))
                    .isEmpty();
        }
        open("#journal?seq=1");
        browser.awaitText("aside", "x-note " + markup);
        for (String tab : List.of("Trace", "Expression")) {
            browser.press(tab);
            browser.awaitText("aside", markup);
            assertThat(browser.driver.findElements(By.cssSelector("main img, main b")))
                    .isEmpty();
        }
        assertThat(browser.driver.executeScript(
                        "try { document.body.innerHTML = '<b>'; } catch (e) { return e.name; }"))
                .isEqualTo("TypeError");
        assertThat(browser.driver.manage().logs().get("browser").getAll().toString())
                .contains("TrustedHTML");
        assertThat(server.get("/")
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .startsWith("default-src 'none'")
                .doesNotContain("unsafe");
    }

    @Test
    void withTokensItNeedsOneAndAReaderCannotTraceOrControl() throws IOException {
        String secret = "r".repeat(24);
        server.start(CONFIG, "tokens: {r: {secret: " + secret + ", scopes: [read, write]}}");
        assertThat(Stream.of("/", "/console/api/overview", "/console/api/records", "/console/api/record?seq=1"))
                .allSatisfy(path -> assertThat(server.get(path).status()).isEqualTo(401));
        server.token = secret;
        server.post("orders", ORDER);
        open("");
        browser.awaitText("main", "needs a token");
        browser.type("wrong", Keys.ENTER);
        browser.awaitText("main", "not one of this server");
        browser.shoot("token");
        browser.shootOnPhone("token");
        browser.type(secret, Keys.ENTER);
        browser.awaitText("main", "Flows");

        browser.press("Pause land");
        browser.awaitText("main [role=alert]", "lacks the scope admin");
        assertThat(server.get("/console/api/trace?seq=1&flow=land").status()).isEqualTo(403);
        assertThat(server.get("/console/api/case?seq=1&flow=land").status()).isEqualTo(403);
    }

    private void open(String view) {
        browser.driver.get("about:blank");
        browser.driver.get(server.url("admin") + "/" + view);
    }
}
