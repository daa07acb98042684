package io.headrace.testkit.outside;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Destination;
import io.headrace.testkit.Subject;
import io.headrace.testkit.TargetSuite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A target with only {@code stored}, {@code write} and {@code commit} delivers exactly once. */
class MinimalTargetTest extends TargetSuite<Destination> {
    @Override
    protected Destination newDestination() {
        return new Destination() {
            private final Mailbox mailbox = new Mailbox(name);

            @Override
            public String keys() {
                return "type: mailbox, name: " + name;
            }

            @Override
            public boolean isExact() {
                return true;
            }

            @Override
            public List<String> values() {
                return mailbox.messages.stream().map(Mailbox.Message::body).toList();
            }

            @Override
            public void assertColoured() {
                assertThat(mailbox.messages.get(0).attributes()).containsEntry("colour.of-it", "blå");
            }

            @Override
            public Map.Entry<String, String> poison() {
                return Map.entry("unwanted", "yes");
            }

            @Override
            public String address() {
                return name;
            }

            @Override
            public void cut() {
                mailbox.isDown = true;
            }

            @Override
            public void mend() {
                mailbox.isDown = false;
            }
        };
    }

    @Test
    void aRewindDeliversTheRecordsAgain() throws Exception {
        start("", "");
        post(1, 3);
        awaitNumbers(3, false);
        assertThat(server.control("f/rewind?to=2").outcome()).isEqualTo("200");
        Subject.eventually(
                () -> assertThat(Subject.numbers(destination.values())).containsExactly(1, 2, 3, 2, 3));
    }

    @Test
    void runOnceCommitsEverything() throws IOException {
        server.startHeld("flows: {f: {from: in, targets: [{" + destination.keys() + "}]}}");
        post(1, 2500);
        assertThat(server.drain()).isTrue();
        awaitNumbers(2500, false);
    }
}
