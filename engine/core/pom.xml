<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <!-- Released programs name this artifact, so it does not take its folder's name. -->
  <artifactId>headrace-engine</artifactId>
  <description>The ingest ring, the sequencer, the block codec, replay, and the runners of flows and sources.</description>

  <properties>
    <root>${project.basedir}/../..</root>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.headrace</groupId>
      <artifactId>headrace-kit</artifactId>
    </dependency>
    <dependency>
      <groupId>com.lmax</groupId>
      <artifactId>disruptor</artifactId>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roaringbitmap</groupId>
      <artifactId>RoaringBitmap</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- These modules are built before the testkit, so their tests share a source folder instead. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.build.testSourceDirectory}</root>
                <root>${root}/engine/api/src/shared/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
