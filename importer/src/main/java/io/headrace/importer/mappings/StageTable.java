package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Every StreamSets stage that the importer translates. The manual's list is generated from this table. */
public final class StageTable {
    /**
     * One translation.
     *
     * @param name the stage's name in StreamSets
     * @param classNames a regular expression for the simple names of its classes
     * @param result what it becomes, as the manual says it
     */
    public record Row(String name, String classNames, String result, BiConsumer<Options, Draft> mapping) {}

    public static final List<Row> ROWS = List.of(
            new Row("Amazon S3 origin", "AmazonS3DSource", "The `s3` source", S3Mappings::source),
            new Row(
                    "Dev Data Generator",
                    "RandomDataGeneratorSource",
                    "The `generator` source",
                    TestDataMappings::generator),
            new Row(
                    "Dev Random Record Source",
                    "RandomSource",
                    "The `generator` source",
                    TestDataMappings::randomRecords),
            new Row("Dev Raw Data Source", "RawDataDSource", "The `inline` source", TestDataMappings::rawData),
            new Row("Directory", "SpoolDirDSource", "The `directory` source", FileMappings::directory),
            new Row("File Tail", "FileTailDSource", "The `tail` source", FileMappings::tail),
            new Row(
                    "Groovy, JavaScript and Jython Scripting",
                    "(Groovy|Java[sS]cript|Jython)DSource",
                    "The source of that language",
                    ScriptMappings::source),
            new Row("HTTP Client origin", "HttpClientDSource", "The `http-client` source", HttpClientMappings::source),
            new Row(
                    "HTTP Server",
                    "HttpServerDPushSource",
                    "The `http` source, with a webhook for every path",
                    HttpServerMappings::server),
            new Row(
                    "JDBC Multitable Consumer",
                    "TableJdbcDSource",
                    "The `jdbc-tables` source",
                    DatabaseSourceMappings::tables),
            new Row("JDBC Query Consumer", "JdbcDSource", "The `jdbc-query` source", DatabaseSourceMappings::query),
            new Row(
                    "Kafka Consumer, Kafka Multitopic Consumer",
                    "(Multi)?KafkaDSource",
                    "The `kafka` source",
                    KafkaMappings::source),
            new Row(
                    "MySQL Binary Log",
                    "MysqlDSource",
                    "The `mysql-cdc` source, and stages that give its records StreamSets' layout",
                    DatabaseSourceMappings::binaryLog),
            new Row(
                    "PostgreSQL CDC Client",
                    "PostgresCDCDSource",
                    "The `postgres-cdc` source. You must adapt the stages to its records.",
                    DatabaseSourceMappings::postgres),
            new Row(
                    "REST Service",
                    "RestServiceDPushSource",
                    "The `rest-service` source",
                    HttpServerMappings::restService),
            new Row(
                    "Data Parser, Log Parser",
                    "(Data|Log)ParserDProcessor",
                    "The `parse` stage",
                    ValueMappings::parser),
            new Row("Dev Identity", "IdentityProcessor", "No step", (options, draft) -> {}),
            new Row(
                    "Expression Evaluator",
                    "ExpressionDProcessor",
                    "The `expression` stage",
                    ValueMappings::expression),
            new Row("Field Flattener", "FieldFlattenerDProcessor", "The `flatten` stage", LayoutMappings::flattener),
            new Row("Field Hasher", "FieldHasherDProcessor", "The `hash` stage", ConcealingMappings::hasher),
            new Row("Field Mapper", "FieldMapperDProcessor", "The `map` stage", ValueMappings::mapper),
            new Row("Field Masker", "FieldMaskDProcessor", "The `mask` stage", ConcealingMappings::masker),
            new Row(
                    "Field Merger",
                    "FieldMergerDProcessor",
                    "The `rename` stage, with `merge`",
                    LayoutMappings::merger),
            new Row("Field Order", "FieldOrderDProcessor", "The `order` stage", LayoutMappings::order),
            new Row("Field Pivoter", "ListPivotDProcessor", "The `split` stage", LayoutMappings::pivoter),
            new Row("Field Remover", "FieldFilterDProcessor", "The `keep` or `remove` stage", LayoutMappings::remover),
            new Row("Field Renamer", "FieldRenamerDProcessor", "The `rename` stage", LayoutMappings::renamer),
            new Row("Field Replacer", "FieldReplacerDProcessor", "The `map` stage", ValueMappings::replacer),
            new Row("Field Splitter", "SplitterDProcessor", "The `separate` stage", LayoutMappings::splitter),
            new Row(
                    "Field Type Converter",
                    "FieldTypeConverterDProcessor",
                    "The `convert` stage",
                    ConverterMapping::converter),
            new Row("Geo IP", "GeolocationDProcessor", "The `geoip` stage", ValueMappings::geoIp),
            new Row(
                    "Groovy, JavaScript and Jython Evaluator",
                    "(Groovy|JavaScript|Jython)DProcessor",
                    "The stage of that language",
                    ScriptMappings::stage),
            new Row("HTTP Client processor", "HttpDProcessor", "The `http-client` stage", HttpClientMappings::stage),
            new Row("HTTP Router", "HttpRouterDProcessor", "The `route` stage", RoutingMappings::httpRouter),
            new Row("JDBC Lookup", "JdbcLookupDProcessor", "The `lookup` stage", DatabaseMappings::lookup),
            new Row("JDBC Tee", "JdbcTeeDProcessor", "The `jdbc-insert` stage", DatabaseMappings::tee),
            new Row(
                    "JSON Generator",
                    "JsonGeneratorDProcessor",
                    "The `expression` stage",
                    ValueMappings::jsonGenerator),
            new Row(
                    "JSON Parser, XML Parser",
                    "(Json|Xml)ParserDProcessor",
                    "The `parse` stage",
                    ValueMappings::parser),
            new Row("Record Deduplicator", "DeDupDProcessor", "The `dedupe` stage", RoutingMappings::deduplicator),
            new Row(
                    "Schema Generator",
                    "SchemaGeneratorDProcessor",
                    "The `schema-generator` stage",
                    ValueMappings::schemaGenerator),
            new Row("Stream Selector", "SelectorDProcessor", "The `route` stage", RoutingMappings::selector),
            new Row(
                    "Whole File Transformer",
                    "WholeFileTransformerDProcessor",
                    "A source that reads Avro, and a target that writes Parquet",
                    FileMappings::wholeFileTransformer),
            new Row("Amazon S3 destination", "AmazonS3DTarget", "The `s3` target", S3Mappings::target),
            new Row(
                    "Elasticsearch destination",
                    "Elastic[sS]earchDTarget",
                    "The `elasticsearch` target",
                    ElasticsearchMapping::target),
            new Row(
                    "HTTP Client destination",
                    "HttpClientDTarget",
                    "The `http-client` target",
                    HttpClientMappings::target),
            new Row("JDBC Producer", "JdbcDTarget", "The `jdbc` target", DatabaseMappings::producer),
            new Row("JDBC Query executor", "JdbcQueryDExecutor", "The `sql` target", DatabaseMappings::executor),
            new Row(
                    "Kafka Producer, Write to Kafka",
                    "(ToError)?KafkaDTarget",
                    "The `kafka` target",
                    KafkaMappings::target),
            new Row("Local FS", "LocalFileSystemDTarget", "The `files` target", FileMappings::localFiles),
            new Row("Pipeline Finisher", "PipelineFinisherDExecutor", "The `finish` target", RoutingMappings::finisher),
            new Row(
                    "Send Response to Origin",
                    "ToOriginResponseDTarget",
                    "The `response` target",
                    HttpServerMappings::response),
            new Row("To Error", "ToErrorDTarget", "The `fail` stage", RoutingMappings::toError),
            new Row("Trash", "NullDTarget", "The `discard` target", (options, draft) -> draft.addTarget("discard")),
            new Row(
                    "Write to File",
                    "ToErrorLocalFSDTarget",
                    "The `files` target, in SDC Record format",
                    FileMappings::errorFiles));

    private StageTable() {}

    /** Fills in the draft of any stage. One without a row gets a step that names the nearest way. */
    public static void translate(Draft draft) {
        Row row = ROWS.stream()
                .filter(each -> draft.stage().className().matches(each.classNames()))
                .findFirst()
                .orElse(null);
        if (row == null) {
            NearestWays.standIn(draft);
            return;
        }
        row.mapping().accept(draft.options(), draft);
        carryConditions(draft.options(), draft);
        draft.reportUnread();
    }

    /** Carries over the settings that every stage has. */
    private static void carryConditions(Options options, Draft draft) {
        String onError = options.choice(
                "stageOnRecordError",
                "TO_ERROR",
                Map.of("TO_ERROR", "keep", "DISCARD", "discard", "STOP_PIPELINE", "stop"));
        boolean keepsErrors = onError == null || onError.equals("keep");
        if (draft.steps().isEmpty()) {
            return; // Any condition stays unread, and so is reported.
        }
        Step first = draft.steps().get(0);
        if (first.role() == Step.Role.SOURCE) {
            if (!keepsErrors) {
                draft.note("A source keeps input that it cannot read in its error stream, and goes on.");
            }
            return;
        }
        List<String> required = options.paths("stageRequiredFields");
        List<Object> conditions = new ArrayList<>();
        options.list("stageRecordPreconditions").forEach(text -> conditions.add(draft.expression(text.strip())));
        if (first.keys().get("preconditions") instanceof List<?> own) {
            conditions.addAll(own);
        }
        if (first.role() == Step.Role.TARGET && "discard".equals(onError) && conditions.size() == 1) {
            first.put("when", conditions.get(0));
        } else {
            first.put("preconditions", conditions);
        }
        first.put("requiredFields", required);
        draft.steps().forEach(step -> step.keys().computeIfAbsent("onError", unused -> keepsErrors ? null : onError));
    }
}
