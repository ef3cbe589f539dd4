"""What every layer needs: errors, progress reports and compiled loops."""
