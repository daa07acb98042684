package io.headrace.plugins.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Subject;
import io.headrace.testkit.TargetSuite;
import org.junit.jupiter.api.Test;

class PubSubTargetTest extends TargetSuite<PubSub.Published> {
    @Override
    protected PubSub.Published newDestination() throws Exception {
        return new PubSub.Published();
    }

    @Test
    void anAttributeWithOneOfGooglesNamesIsRenamed() throws Exception {
        start("{type: expression, attributes: {googclient_schemaencoding: JSON, Google: a, h_Google: b}}", "");
        post(1, 1);
        awaitNumbers(1, false);

        assertThat(destination.messages().get(0).getAttributesMap())
                .containsEntry("h_googclient_schemaencoding", "JSON")
                .containsEntry("h_h_Google", "a")
                .containsEntry("h_Google", "b");
    }

    @Test
    void aRecordThatSplitsIntoMoreThanARequestKeepsEachKeysOrder() throws Exception {
        start("{type: split, field: /all}", ", orderingKey: \"k${record:value('/n') > 1100}\", attributes: false");
        server.post("in", "{\"all\":" + Subject.numbered(1, 1200) + "}");
        Subject.eventually(() -> assertThat(destination.messages()).hasSize(1200));

        assertThat(Subject.numbers(destination.values()).stream()
                        .filter(n -> n <= 1100)
                        .toList())
                .hasSize(1100)
                .isSorted();
        assertThat(destination.messages().stream()
                        .map(message -> message.getOrderingKey())
                        .distinct())
                .containsExactlyInAnyOrder("kfalse", "ktrue");
        assertThat(destination.messages().stream().map(message -> message.getAttributesOrThrow("headrace.id")))
                .doesNotHaveDuplicates();
        assertThat(destination.messages().get(0).getAttributesMap()).doesNotContainKey("path");
    }
}
