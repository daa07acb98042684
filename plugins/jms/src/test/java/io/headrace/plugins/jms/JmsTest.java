package io.headrace.plugins.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.io.Documents;
import io.headrace.rig.Daemon;
import io.headrace.testkit.Subject;
import io.headrace.testkit.TargetSuite;
import jakarta.jms.JMSConsumer;
import jakarta.jms.Message;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JmsTest extends TargetSuite<JmsQueue> {
    @Override
    protected JmsQueue newDestination() throws Exception {
        return new JmsQueue();
    }

    @Test
    void noAttributeIsLostToItsNameOrSteersTheBroker() throws Exception {
        Map<String, String> given = Map.of(
                "a.b",
                "1",
                "a-b",
                "2",
                "a_b",
                "3",
                "_AMQ_SCHED_DELIVERY",
                "99999999999999",
                "JMSXGroupID",
                "g",
                "9é",
                "4",
                "or",
                "5",
                "headrace_id",
                "6");
        start("{type: expression, attributes: " + Documents.write(given) + "}", "");
        post(1, 1);
        awaitNumbers(1, false);

        Message message = destination.messages().get(0);
        Map<String, String> found = new HashMap<>(Map.of("a_b", message.getStringProperty("a_b")));
        for (Map.Entry<String, Object> name :
                Documents.read(message.getStringProperty("headrace_names")).entrySet()) {
            found.put(name.getValue().toString(), message.getStringProperty(name.getKey()));
        }
        assertThat(found).containsAllEntriesOf(given);
        assertThat(message.getStringProperty("JMSXGroupID")).isNull();
    }

    @Test
    void aTopicCanComeFromTheRecordAndTheBodyBeText() throws Exception {
        JMSConsumer consumer =
                destination.context.createConsumer(destination.context.createTopic(destination.name + ".a"));
        server.start("flows: {f: {from: in, targets: [{"
                + destination
                        .keys()
                        .replace(
                                "queue: " + destination.name,
                                "format: text, topic: \"" + destination.name + ".${record:value('/to')}\"")
                + "}]}}");
        server.post("in", "{\"to\":\"\\n\",\"text\":\"\"} {\"to\":\"a\"} {\"to\":\"a\",\"text\":\"hei på deg\"}");

        assertThat(consumer.receiveBody(String.class, 60_000)).isEqualTo("hei på deg");
        server.awaitDelivered("f");
        assertThat(server.errorCodes("f")).containsExactly("JMS_DESTINATION_INVALID", "TEXT_MISSING");
    }

    @ParameterizedTest
    @ValueSource(strings = {"block.", "fail."})
    void aQueueTooSmallForATransactionIsReportedAndTakesSmallerOnes(String policy) throws Exception {
        String queue = policy + destination.name;
        JMSConsumer consumer = destination.context.createConsumer(destination.context.createQueue(queue));
        String flow =
                "flows: {f: {from: in, targets: [{" + destination.keys().replace(destination.name, queue) + "%s}]}}";
        server.start(flow.formatted(""));
        post(1, 600);
        assertThat(server.awaitState("f", "retrying")).contains("lower batchSize");

        server.start(flow.formatted(", batchSize: 5"));
        for (String expected : Subject.numbered(1, 600)) {
            assertThat(consumer.receiveBody(String.class, 60_000)).isEqualTo(expected);
        }
    }

    @Test
    void anAmqpAddressNeedsAnotherProvider() {
        assertThatThrownBy(() -> server.start(
                        "flows: {f: {from: in, targets: [{" + destination.keys().replace("tcp:", "amqp:") + "}]}}"))
                .hasMessageContaining("jars and contextFactory");
    }

    @Test
    void anotherProviderIsLoadedFromItsJars() throws Exception {
        server.start("flows: {f: {from: in, targets: [{" + destination.keys().replace("tcp:", "amqp:") + ", jars: '"
                + Daemon.jars("jms/qpid") + "', contextFactory: org.apache.qpid.jms.jndi.JmsInitialContextFactory}]}}");
        post(1, 3);
        awaitNumbers(3, false);
    }
}
