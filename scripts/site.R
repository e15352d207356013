# Builds the pkgdown site into site/. pkgdown reads only pages at the root, so it works on a copy
# in which those of docs/ have been moved there.
source("scripts/install.R")
install_checkout(also = c(pkgdown = "2.0.0"))

copy <- file.path(tempdir(), "fisherlik")
dir.create(copy)
pages <- Sys.glob(c("*.md", "docs/*.md"))
package <- c("DESCRIPTION", "LICENSE", "NAMESPACE", "_pkgdown.yml", "man", "vignettes")
stopifnot(file.copy(package, copy, recursive = TRUE))
for (page in pages) {
  text <- gsub("](docs/", "](", readLines(page), fixed = TRUE)
  text <- gsub("]\\(vignettes/([^)]*)[.]Rmd", "](articles/\\1.html", text)
  writeLines(text, file.path(copy, basename(page)))
}

site <- file.path(getwd(), "site")
options(pkgdown.internet = FALSE)
pkgdown::build_site(
  copy,
  override = list(destination = site), install = FALSE, new_process = FALSE, preview = FALSE
)
stopifnot(file.copy(Sys.glob("docs/*.png"), site, overwrite = TRUE))
