package io.headrace.plugins.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import org.junit.jupiter.api.Test;

class SqsTest extends SourceSuite<SqsQueue> {
    @Override
    protected SqsQueue newOrigin() throws Exception {
        return new SqsQueue();
    }

    @Test
    void aMessageThatWaitsForRoomStaysHidden() throws Exception {
        origin.hideBriefly();
        start("").disk.leaveFree(20 << 20);
        Subject.eventually(
                () -> assertThat(server.metric("headrace_journal_disk_full")).isOne());
        origin.send(Subject.numbered(1, 1));
        server.awaitStalled("s");
        assertThat(origin.offersAny()).isFalse();

        server.disk.leaveFree(Long.MAX_VALUE);
        awaitNumbers(1, true);
    }

    @Test
    void anArnIsNoQueuesName() {
        assertThatThrownBy(() ->
                        origin.start(server, origin.keys().replace(origin.name, "'arn:aws:sqs:eu-west-1:1:jobs'")))
                .hasMessageContaining("queue is an ARN");
    }

    @Test
    void messagesAreDeletedOnlyOnceTheyAreOnDisk() throws Exception {
        origin.send(Subject.numbered(1, 25));
        server.startHeld("sources: {s: {" + origin.keys() + "}}");
        server.disk.stall();
        server.startFlows();
        server.disk.awaitStalled();
        assertThat(origin.size()).isEqualTo(25);

        server.disk.release();
        Subject.eventually(() -> assertThat(origin.size()).isZero());
        awaitNumbers(25, false);
    }
}
