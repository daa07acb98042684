package io.headrace.conformance;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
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
        "kit, javax.net.. javax.crypto.. com.fasterxml.jackson.core..",
        "core, com.lmax.disruptor.. org.roaringbitmap.. org.rocksdb..",
        "storage, io.headrace.core.. net.openhft.. com.github.luben.zstd..",
        "cluster, io.headrace.core.. io.headrace.plugins.kafka org.apache.kafka..",
        "ingest, io.headrace.core.. javax.crypto.. com.google.protobuf.. javax.net.. javax.security.. org.bouncycastle.. io.netty.. com.github.luben.zstd..",
        "server, io.headrace.core.. io.headrace.storage.. io.headrace.ingest.. javax.net.. io.netty.. org.snakeyaml.. com.sun.management.. com.github.luben.zstd..",
        "broker, io.headrace.core.. io.headrace.ingest.. io.headrace.plugins.kafka io.netty.. org.apache.kafka.common.. org.xerial.snappy..",
        "importer, com.fasterxml.jackson.. org.snakeyaml..",
        "testkit, io.headrace.core.. io.headrace.server.. com.fasterxml.jackson.databind.. org.junit.. org.opentest4j.. org.assertj.. org.awaitility..",
        "app, io.headrace.core.. io.headrace.storage.. io.headrace.ingest.. io.headrace.server.. io.headrace.importer javax.net.. javax.xml.stream io.netty.handler.ssl picocli.. me.tongfei.."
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

    /** Maven decides which libraries a plugin can use. */
    @Test
    void aPluginUsesOnlyTheApiAndTheKit() {
        slices().matching("io.headrace.plugins.(*)..")
                .should()
                .notDependOnEachOther()
                .check(SOURCE);
        classes()
                .that()
                .resideInAPackage("io.headrace.plugins..")
                .should()
                .onlyDependOnClassesThat(resideOutsideOfPackage("io.headrace..")
                        .or(resideInAnyPackage("io.headrace.engine..", "io.headrace.kit..", "io.headrace.plugins..")))
                .check(SOURCE);
    }

    @Test
    void theApiStaysSmallAndUsesNothingElseOfHeadrace() {
        assertThat(SOURCE.that(resideInAnyPackage("io.headrace.engine..")))
                .filteredOn(
                        type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
                .hasSizeBetween(1, 64);
        noClasses()
                .that()
                .resideInAPackage("io.headrace.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.headrace.kit..")
                .check(SOURCE);
    }

    @Test
    void onlyOnePackageUsesKafkasInternalClasses() {
        noClasses()
                .that()
                .resideInAPackage("io.headrace.broker..")
                .and()
                .resideOutsideOfPackage("io.headrace.broker.wire")
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.apache.kafka.common.*..")
                        .and(resideOutsideOfPackage("..errors"))
                        .and(resideOutsideOfPackage("..header")))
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
