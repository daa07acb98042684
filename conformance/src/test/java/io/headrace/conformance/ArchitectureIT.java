package io.headrace.conformance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.core.importer.Location;
import com.tngtech.archunit.core.importer.Locations;
import io.headrace.rig.Project;
import io.headrace.server.config.Plugin;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureIT {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar") && !location.contains("bench"))
            .importLocations(locations());
    private static final String COMMON =
            "java.. org.jspecify.. org.slf4j.. org.agrona.. io.headrace.engine.. io.headrace.kit..";

    /** The optional plugins are not on the class path. */
    private static Set<Location> locations() {
        Set<Location> all = new HashSet<>(Locations.ofPackage("io.headrace"));
        for (Plugin plugin : Plugin.all()) {
            all.add(Location.of(
                    Project.ROOT.resolve("plugins/" + plugin.folder().name() + "/target/classes")));
        }
        return all;
    }

    @ParameterizedTest
    @CsvSource({
        "engine, com.fasterxml.jackson.core..",
        "kit, javax.net.. com.fasterxml.jackson.core..",
        "core, com.lmax.disruptor..",
        "storage, io.headrace.core.. net.openhft..",
        "cluster, io.headrace.core.. io.headrace.plugins.kafka org.apache.kafka..",
        "plugins.stages, com.fasterxml.jackson.core.io",
        "plugins.files, com.github.luben.zstd..",
        "plugins.formats, javax.xml.stream.. org.apache.avro.. org.apache.commons.compress.. org.xerial.snappy.. org.tukaani.. com.github.luben.zstd..",
        "plugins.parquet, org.apache.parquet.. shaded.parquet.. org.apache.hadoop.conf org.xerial.snappy.. io.airlift.compress.. com.github.luben.zstd..",
        "plugins.kafka, org.apache.kafka..",
        "plugins.http, javax.net..",
        "plugins.scripting, javax.script..",
        "plugins.aws, javax.net.. software.amazon.. com.google.protobuf..",
        "plugins.azure, com.azure.. reactor.core..",
        "plugins.ftp, javax.net.. com.jcraft.. org.apache.commons.net..",
        "plugins.jms, jakarta.jms.. javax.naming..",
        "plugins.mqtt, javax.net.. com.hivemq.client.mqtt.. io.netty.. io.reactivex..",
        "plugins.pubsub, com.google.. io.grpc..",
        "plugins.pulsar, org.apache.pulsar..",
        "plugins.rabbitmq, javax.net.. com.rabbitmq..",
        "plugins.jdbc, javax.net.. org.postgresql.. com.github.shyiko..",
        "ingest, io.headrace.core.. javax.crypto.. com.google.protobuf.. javax.net.. javax.security.. org.bouncycastle.. io.netty.. com.github.luben.zstd..",
        "server, io.headrace.core.. io.headrace.storage.. io.headrace.ingest.. javax.net.. io.netty.. org.snakeyaml.. com.sun.management..",
        "testkit, io.headrace.core.. io.headrace.server.. com.fasterxml.jackson.databind.. org.junit.. org.opentest4j.. org.assertj.. org.awaitility..",
        "app, io.headrace.core.. io.headrace.storage.. io.headrace.ingest.. io.headrace.server.. javax.net.. io.netty.handler.ssl picocli.. me.tongfei.."
    })
    void eachModuleUsesOnlyWhatItMay(String module, String allowed) {
        String own = "io.headrace." + module + "..";
        classes()
                .that()
                .resideInAPackage(own)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage((own + " " + COMMON + " " + allowed).split(" ", -1))
                .check(SOURCE);
    }

    @Test
    void packagesWithinAModuleFormNoCycle() {
        slices().matching("io.headrace.(*).(*)..").should().beFreeOfCycles().check(SOURCE);
    }

    @Test
    void onlyTheCommandLineEndsTheJvm() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.headrace.app", "io.headrace.app.cli")
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .check(SOURCE);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(SOURCE)
                .allSatisfy(type -> assertThat(type.getPackage().isAnnotatedWith(NullMarked.class))
                        .as(type.getPackageName())
                        .isTrue());
    }
}
