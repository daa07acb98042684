package io.headrace.broker.wire;

import io.headrace.core.consumer.PartitionRule;
import io.headrace.core.consumer.Partitions;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.ingest.access.Token;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Lists, describes and creates topics. */
final class TopicCalls {
    private static final List<Integer> REPLICAS = List.of(Broker.NODE);

    /** An answer is built on the heap, and a short request can name many topics that do not exist. */
    private static final int MAX_NAMED_PARTITIONS = 50_000;

    private final Partitions partitions;
    private final String clusterId;
    private final Executor slowThread;

    TopicCalls(Partitions partitions, String clusterId, Executor slowThread) {
        this.partitions = partitions;
        this.clusterId = clusterId;
        this.slowThread = slowThread;
    }

    MetadataResponseData metadata(MetadataRequestData request, Caller caller) {
        MetadataResponseData answer =
                new MetadataResponseData().setClusterId(clusterId).setControllerId(Broker.NODE);
        answer.brokers()
                .add(new MetadataResponseBroker()
                        .setNodeId(Broker.NODE)
                        .setHost(caller.advertised().host())
                        .setPort(caller.advertised().port()));
        boolean wantsAll = request.topics() == null
                || (caller.version() == 0 && request.topics().isEmpty());
        if (!wantsAll
                && request.topics().stream()
                                .mapToLong(topic -> partitions.count(topic.name()))
                                .sum()
                        > MAX_NAMED_PARTITIONS) {
            throw new HeadraceException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "A request names topics with over " + MAX_NAMED_PARTITIONS + " partitions in all. Name fewer.");
        }
        Stream<String> names = wantsAll
                ? partitions.streams().stream().filter(caller::maySee)
                : request.topics().stream()
                        .map(MetadataRequestData.MetadataRequestTopic::name)
                        .distinct();
        names.forEach(name -> answer.topics().add(describe(name, request.allowAutoTopicCreation(), caller)));
        return answer;
    }

    /** A topic that a client would have created is only described. Its stream begins with its first record. */
    private MetadataResponseTopic describe(String name, boolean mayBeNew, Caller caller) {
        Errors error = errorOf(name, mayBeNew, caller);
        int count = error == Errors.NONE ? partitions.count(name) : 0;
        return new MetadataResponseTopic()
                .setName(name)
                .setErrorCode(error.code())
                .setPartitions(IntStream.range(0, count)
                        .mapToObj(index -> new MetadataResponsePartition()
                                .setPartitionIndex(index)
                                .setLeaderId(Broker.NODE)
                                .setReplicaNodes(REPLICAS)
                                .setIsrNodes(REPLICAS))
                        .toList());
    }

    private Errors errorOf(String name, boolean mayBeNew, Caller caller) {
        if (!caller.maySee(name)) {
            return Errors.TOPIC_AUTHORIZATION_FAILED;
        }
        if (!Names.isValid(name)) {
            return Errors.INVALID_TOPIC_EXCEPTION;
        }
        return mayBeNew || partitions.exists(name) ? Errors.NONE : Errors.UNKNOWN_TOPIC_OR_PARTITION;
    }

    /** Kafka's settings do not apply, so a topic and the broker have none. */
    DescribeConfigsResponseData configs(DescribeConfigsRequestData request, Caller caller) {
        return new DescribeConfigsResponseData()
                .setResults(request.resources().stream()
                        .map(resource -> new DescribeConfigsResponseData.DescribeConfigsResult()
                                .setResourceType(resource.resourceType())
                                .setResourceName(resource.resourceName())
                                .setErrorCode((resource.resourceType() == ConfigResource.Type.TOPIC.id()
                                                ? errorOf(resource.resourceName(), false, caller)
                                                : Errors.NONE)
                                        .code()))
                        .toList());
    }

    CompletableFuture<CreateTopicsResponseData> create(CreateTopicsRequestData request, Caller caller) {
        return CompletableFuture.supplyAsync(
                () -> {
                    CreateTopicsResponseData answer = new CreateTopicsResponseData();
                    for (CreatableTopic topic : request.topics()) {
                        ApiException refusal = create(topic, request.validateOnly(), caller);
                        answer.topics()
                                .add(new CreateTopicsResponseData.CreatableTopicResult()
                                        .setName(topic.name())
                                        .setErrorCode(Codes.of(refusal))
                                        .setErrorMessage(refusal == null ? null : refusal.getMessage()));
                    }
                    return answer;
                },
                slowThread);
    }

    private @Nullable ApiException create(CreatableTopic topic, boolean isTrial, Caller caller) {
        try {
            caller.requireStream(Token.Right.WRITE, topic.name());
            boolean isNew = !partitions.exists(topic.name());
            int count = isNew ? countOf(topic) : 0;
            return isNew && (isTrial || partitions.create(topic.name(), count))
                    ? null
                    : new TopicExistsException("Topic " + Names.quote(topic.name()) + " already exists.");
        } catch (ApiException refusal) {
            return refusal;
        } catch (HeadraceException refusal) {
            return Codes.forProducer(refusal);
        } catch (IOException e) {
            return new KafkaStorageException("The topic could not be stored. Check the server's log.");
        }
    }

    private int countOf(CreatableTopic topic) {
        if (Math.abs(topic.replicationFactor()) != 1 || !topic.assignments().isEmpty()) {
            throw new InvalidReplicationFactorException(
                    "Headrace is one node. Ask for a replication factor of 1, and assign no replicas.");
        }
        if (!topic.configs().isEmpty()) {
            throw new InvalidConfigurationException(
                    "Kafka's topic settings do not apply here. Leave them out, and set a stream's retention under 'streams' in the server's config.");
        }
        OptionalInt configured = partitions.configuredCount(topic.name());
        int count = topic.numPartitions() == -1 ? configured.orElse(1) : topic.numPartitions();
        if (count < 1 || count > PartitionRule.MAX_COUNT) {
            throw new InvalidPartitionsException("A topic has 1 to " + PartitionRule.MAX_COUNT + " partitions.");
        }
        if (count != configured.orElse(count)) {
            throw new InvalidPartitionsException("The server's config gives this stream " + configured.orElseThrow()
                    + " partitions. Ask for that many, or change the config.");
        }
        return count;
    }
}
