<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>headrace-importer</artifactId>
  <description>Turns exported StreamSets pipelines into configs.</description>

  <dependencies>
    <dependency>
      <groupId>io.headrace</groupId>
      <artifactId>headrace-kit</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- The schema has the defaults of every component, including those of plugins that are not installed. -->
      <resource>
        <directory>../config</directory>
        <targetPath>io/headrace/importer</targetPath>
        <includes>
          <include>headrace.schema.json</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
