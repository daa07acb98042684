package io.headrace.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** What the console says stays true as the server changes, and each action gets an answer. */
class ConsoleFeedbackTest {
    @RegisterExtension
    static final Chromium browser = new Chromium();

    private static final String CONFIG = """
            flows:
              land:
                from: [orders]
                stages: [{id: price, type: expression, fields: {/gross: "${record:value('/net') * 2}"}}]
                targets: [{id: lake, type: files, root: out}]
            """;
    private static final String LAND = "[aria-label='Flow land']";
    private static final String ERRORS = "[aria-label='Errors of land']";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void errorsComeBackAfterARedriveAndNewOnesAppearAndADoubleClickRedrivesOnce() throws IOException {
        server.start(CONFIG).post("orders", "{\"net\":\"x\"}".repeat(20));
        server.awaitDelivered("land");
        open("#errors");
        browser.awaitText(ERRORS, "20 price EXPR_03");

        browser.doubleClick(ERRORS + " button", () -> browser.awaitText(ERRORS, "20 records sent back to land"));
        server.awaitDelivered("land");
        server.post("orders", "{\"net\":\"y\"}");
        browser.awaitText(ERRORS, "20 records sent back to land", "21 price EXPR_03", "'y'");
        assertThat(server.records("errors.land")).hasSize(41);

        server.control("land/pause");
        server.control("land/redrive");
        browser.awaitText(ERRORS, "No open error records.");
    }

    @Test
    void theOverviewStaysLiveUnderASelectionAndSaysThatACommandWasNotAnswered() throws IOException {
        server.start(CONFIG);
        open("");
        browser.awaitText(LAND, "running");
        browser.driver.executeScript(
                "const text = document.querySelector(arguments[0]).firstChild; getSelection().setBaseAndExtent(text, 1, text, 4)",
                LAND + " strong");
        server.control("land/pause");
        server.post("orders", "{} {}");
        browser.awaitText(LAND, "paused", "2 records waiting");
        assertThat(browser.driver.executeScript("return String(getSelection())"))
                .isEqualTo("and");

        server.stop();
        browser.press("Resume land");
        browser.awaitText(LAND + " [role=alert]", "does not answer", "not tried again");
        assertThat(browser.text(LAND)).doesNotContain("keeps trying");
    }

    @Test
    void aStalledTargetHasNoRateAndOnlyItsOwnRecordsWait() throws IOException {
        AtomicInteger attempts = new AtomicInteger();
        HttpServer service = startWithService(() -> {
            attempts.incrementAndGet();
            return 503;
        });
        try {
            open("");
            server.post("orders", "{}".repeat(30));
            server.post("other", "{}".repeat(200_000));
            browser.awaitText(LAND, "retrying");
            int attemptsBefore = attempts.get();
            await().atMost(Duration.ofMinutes(1)).until(() -> attempts.get() > attemptsBefore);
            String atTheRetry = browser.text(LAND);
            await("the sample that holds the retry")
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> !browser.text(LAND).equals(atTheRetry));

            assertThat(browser.text(LAND))
                    .containsPattern("\n0/s · 30 records waiting since .*\\d\\d:\\d\\d UTC")
                    .doesNotContain("lag");
            browser.shoot("overview-stalled");
        } finally {
            service.stop(0);
        }
    }

    @Test
    void aPauseOfAHungTargetShowsItsProgressAndThenItsResult() throws IOException {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        HttpServer service = startWithService(answer::join);
        try {
            server.post("orders", "{}");
            await().until(() -> answer.getNumberOfDependents() > 0);
            open("");
            browser.awaitText(LAND, "running");
            browser.press("Pause land");
            browser.awaitText(LAND, "Pausing…", " s. The flow first finishes");
            answer.complete(200);
            browser.awaitText(LAND, "paused", "Resume", "Paused.");
        } finally {
            answer.complete(200);
            service.stop(0);
        }
    }

    @Test
    void aTokenCanAlwaysBeChangedAndARefusalShowsBesideItsButton() throws IOException {
        String writer = "w".repeat(24);
        String reader = "r".repeat(24);
        server.start(
                flows(20),
                "tokens: {w: {secret: " + writer + ", scopes: [write]}, r: {secret: " + reader + ", scopes: [read]}}");
        open("");
        browser.awaitText("main", "needs a token");
        browser.type(writer, Keys.ENTER);
        browser.awaitText("main form", "lacks the scope read", "Sign in");
        browser.driver.navigate().refresh();
        browser.awaitText("main form", "lacks the scope read", "Sign in");
        browser.type(reader, Keys.ENTER);
        browser.awaitText("main", "f20");
        browser.shootOnPhone("signed-in");

        browser.driver.executeScript("document.querySelector(\"[aria-label='Pause f15']\").focus()");
        browser.type(Keys.ENTER);
        browser.awaitText("[aria-label='Flow f15'] [role=alert]", "lacks the scope admin");
        assertThat(browser.isInView("[aria-label='Flow f15'] [role=alert]")).isTrue();
        assertThat(browser.isInView("header")).isFalse();

        browser.press("Change token");
        browser.press("Cancel");
        browser.awaitText("main", "f20");
        browser.press("Sign out");
        browser.awaitText("main", "needs a token");
        assertThat(browser.driver.executeScript("return sessionStorage.length")).isEqualTo(0L);
    }

    @Test
    void followingAppliesTheTypedFilterAndFindsEveryMatchOrSaysWhatItLeftOut() throws IOException {
        server.start().post("s", "{\"n\":1} {\"n\":7,\"is\":\"old\"}");
        open("#journal");
        browser.awaitText("main", "2 records");
        browser.enter("where", "record:value('/n') == 7");
        browser.press("Follow live");
        browser.awaitText("main", "1 record in");

        server.post("s", "{\"n\":7,\"is\":\"new\"}" + "{\"n\":1}".repeat(25_000));
        browser.awaitText("main", "2 records in sequences 1 to 25,003.", "new", "old");
        assertThat(browser.text("main")).doesNotContain("{\"n\":1}", "too fast");

        server.post("s", "{\"n\":7,\"is\":\"buried\"}" + "{}".repeat(150_000));
        browser.awaitText("main", "too fast to be searched");
        server.post("s", "{\"n\":7,\"is\":\"last\"}");
        browser.awaitText("main", "too fast to be searched", "last", "new", "old");
        browser.shoot("journal-following");
        browser.press("Search from sequence 25,004");
        browser.awaitText("tbody", "last", "buried");
    }

    @Test
    void aRecordShowsAsItWasSentAndTheEditorNamesAMissingField() throws IOException {
        String sent = "{\"b\":1,\"2026\":2,\"10\":3,\"a\":4,\"a\":5,\"constructor\":{\"x\":[],\"y\":[1.0,\"\\\"},\"]}}";
        server.start().post("s", sent);
        open("#journal?seq=1");
        browser.awaitText("aside", "Record 1");
        browser.press("Headers");
        browser.awaitText("tbody", sent);
        assertThat(browser.text("aside pre")).startsWith("{\n  \"b\": 1,\n").isEqualToIgnoringWhitespace(sent);

        browser.press("Expression");
        assertThat(browser.driver.executeScript(
                        "return [...document.querySelectorAll('[label=Fields] option')].map(option => option.text)"))
                .isEqualTo(List.of("b", "2026", "10", "a", "constructor"));
        browser.enter("expression", "${record:value('/bb') * record:value('/b')}");
        browser.awaitText("aside", "no field '/bb'", "Result");
        assertThat(browser.text("aside")).doesNotContain("no field '/b'");
        browser.shootOnPhone("expression-missing");
    }

    @Test
    void theJournalTakesAPrintedSequenceAndKeepsItsOrderAndItsPlace() throws IOException {
        server.start().post("s", each(1200, n -> "{\"n\":" + n + "}"));
        open("#journal");
        browser.awaitText("main", "1,151 to 1,200.");
        browser.press("Older");
        browser.awaitText("main", "1,101 to 1,150.");
        browser.driver.navigate().refresh();
        browser.awaitText("main", "1,101 to 1,150.", "1150", "1101");
        browser.shoot("journal");
        browser.shootOnPhone("journal");

        browser.enter("from", "1,031", Keys.ENTER);
        browser.awaitText("main", "1,031 to 1,080.", "1080", "1031");
        browser.press("Newer");
        browser.awaitText("main", "1,081 to 1,130.", "1130", "1081");
        browser.driver.navigate().refresh();
        browser.awaitText("main", "1,081 to 1,130.", "1130", "1081");
        browser.enter("from", "1200", Keys.ENTER);
        browser.awaitText("main", "1 record in");
        browser.press("Newer");
        browser.awaitText("main", "1,151 to 1,200.");
    }

    @Test
    void aRewindThatKeepsOldFilesWarnsOfDuplicates() throws IOException {
        server.start(CONFIG).post("orders", "{\"net\":1}");
        server.settle("land");
        open("");
        browser.awaitText(LAND, "running");
        browser.press("Rewind land");
        browser.enter("to", "1", Keys.ENTER);
        browser.awaitText("dialog", "Dry run:", "stays in lake", "twice");
        browser.tabTo("replace").type(Keys.SPACE);
        browser.press("Show dry run");
        browser.awaitText("dialog", "Dry run:");
        assertThat(browser.text("dialog")).doesNotContain("twice");
    }

    @Test
    void theOverviewsOutlinesFollowNewStreamsAndItsMetricsCanBeLeftOut() throws IOException {
        server.start(flows(2));
        JsonNode whole = server.get("/console/api/overview").json();
        server.post("s1", "{}");
        JsonNode brief = server.get("/console/api/overview?metrics=totals").json();

        assertThat(whole.at("/flows/f1/reads")).isEmpty();
        assertThat(brief.at("/flows/f1/reads/0").asText()).isEqualTo("s1");
        assertThat(whole.get("metrics").asText()).contains("headrace_flow_lag{").doesNotContain("#");
        assertThat(brief.get("metrics").asText())
                .contains("headrace_flow_errors_total{")
                .doesNotContain("headrace_flow_lag");
    }

    /** Starts a server whose one flow posts to a service that answers with this status. */
    private HttpServer startWithService(IntSupplier status) throws IOException {
        HttpServer service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        service.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(status.getAsInt(), -1);
            exchange.close();
        });
        service.start();
        server.start("flows: {land: {from: orders, targets: [{type: http-client, url: 'http://127.0.0.1:"
                + service.getAddress().getPort() + "/'}]}}");
        return service;
    }

    private static String flows(int count) {
        return "flows:\n"
                + each(count, n -> "  f" + n + ": {from: s" + n + ", targets: [{type: stream, stream: t" + n + "}]}\n");
    }

    private static String each(int count, IntFunction<String> text) {
        return IntStream.rangeClosed(1, count).mapToObj(text).collect(Collectors.joining());
    }

    private void open(String view) {
        browser.driver.get("about:blank");
        browser.driver.get(server.url("admin") + "/" + view);
    }
}
