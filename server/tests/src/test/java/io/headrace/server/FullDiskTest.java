package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Client;
import io.headrace.testkit.Line;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What each kind of sender meets when the file system says that it is nearly full. */
class FullDiskTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void httpIsRefusedButRepeatsAreAnsweredAndServiceResumes() throws IOException {
        server.start().post("s", "1", "Idempotency-Key", "k");
        fill();

        Client.Reply refused = server.post("s", "2");
        assertThat(refused.outcome()).isEqualTo("507 NO_SPACE");
        assertThat(refused.headers().firstValue("Retry-After")).contains("1");
        assertThat(server.post("s", "2", "Idempotency-Key", "new").outcome()).isEqualTo("507 NO_SPACE");
        assertThat(server.post("s", "1", "Idempotency-Key", "k").outcome()).isEqualTo("200");
        assertThat(server.get("/ready").outcome()).isEqualTo("503 NO_SPACE");

        server.disk.leaveFree(Long.MAX_VALUE);
        await().until(() -> server.get("/ready").status() == 200);
        assertThat(server.post("s", "2", "Idempotency-Key", "new").outcome()).isEqualTo("200");
        assertThat(server.values("s")).containsExactly("1", "2");
    }

    @Test
    void anAcknowledgedSenderIsToldAndAPlainOneIsMadeToWait() throws IOException {
        server.start();
        fill();
        try (Line plain = server.connect("tcp").write("1\n2\n");
                Line told = server.connect("tcp")) {
            assertThat(told.write("HEADRACE 1 producer=p\n3\n").rest())
                    .satisfiesExactly(
                            ready -> assertThat(ready).isEqualTo("ready 0"),
                            error -> assertThat(error).startsWith("error NO_SPACE"));
            assertThat(server.values("tcp")).isEmpty();

            server.disk.leaveFree(Long.MAX_VALUE);
            assertThat(plain.finish()).isEmpty();
        }
        assertThat(server.values("tcp")).containsExactly("1", "2");
    }

    @Test
    void aFlowStillJournalsItsErrorsAndPosition() throws IOException {
        server.start(
                        "flows: {f: {from: s, targets: [{type: stream, stream: t, preconditions: \"${record:value('/') > 1}\"}]}}")
                .control("f/pause");
        server.post("s", "1 2");
        fill();

        server.control("f/resume");
        server.awaitDelivered("f");
        assertThat(server.values("t")).containsExactly("2");
        assertThat(server.errorCodes("f")).hasSize(1);
    }

    private void fill() {
        server.disk.leaveFree(20 << 20);
        await().until(() -> server.metric("headrace_journal_disk_full") == 1);
    }
}
