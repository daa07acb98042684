package io.headrace.plugins.kafka;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** Tries brokers with an admin client alone, since a producer with a target's transactional id would fence that target. */
public final class KafkaProbe {
    private KafkaProbe() {}

    public static Optional<String> reading(KafkaSubscription subscription) throws IOException {
        return of(subscription.brokers(), subscription.registry(), subscription.topics(), AclOperation.READ);
    }

    /** A topic that does not exist is no failure, since its first producer or the brokers may create it. */
    static Optional<String> of(Brokers brokers, @Nullable Registry registry, List<String> topics, AclOperation needed)
            throws IOException {
        if (registry != null) {
            new RegistryClient(registry).probe();
        }
        try (Admin admin = KafkaClients.admin(brokers)) {
            Set<String> existing = KafkaClients.await(admin.listTopics().names());
            Map<Boolean, List<String>> byPresence =
                    topics.stream().collect(Collectors.partitioningBy(existing::contains));
            for (TopicDescription topic : KafkaClients.await(admin.describeTopics(
                                    byPresence.get(true), new DescribeTopicsOptions().includeAuthorizedOperations(true))
                            .allTopicNames())
                    .values()) {
                if (topic.authorizedOperations() != null
                        && !topic.authorizedOperations().contains(needed)) {
                    throw new IOException("the user lacks " + needed + " on the topic " + topic.name()
                            + ". Add an ACL that allows it.");
                }
            }
            List<String> missing = requireNonNull(byPresence.get(false));
            return Optional.of("logged in"
                    + (missing.isEmpty()
                            ? ""
                            : ", but these topics do not exist yet or are hidden from the user: "
                                    + String.join(", ", missing)));
        } catch (KafkaException e) {
            throw KafkaClients.failure(brokers, e);
        }
    }
}
