$OutputEncoding = [Console]::InputEncoding = [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false
$ProgressPreference = 'SilentlyContinue'
$shellkeep = @{ text = $env:SHELLKEEP_COMMAND; report = $env:SHELLKEEP_REPORT; ok = $true }
$env:SHELLKEEP_COMMAND = $env:SHELLKEEP_REPORT = $null
try {
    $null = [scriptblock]::Create($shellkeep.text)
} catch {
    [Console]::Error.WriteLine($_.Exception.InnerException.Message)
    exit 1
}
try {
    # Out-Default prints a table that is still being laid out, which the exit below would drop.
    . ([scriptblock]::Create($shellkeep.text + [char]10 + [char]10 + '$shellkeep.ok = $?')) | Out-Default
} finally {
    if ($shellkeep.report) {
        $fields = @('', $PWD.ProviderPath) + @(Get-ChildItem env: | ForEach-Object { $_.Name + '=' + $_.Value }) + 'END'
        [IO.File]::AppendAllText($shellkeep.report, ($fields -join [char]0) + [char]0)
    }
}
if (-not $shellkeep.ok) {
    if ($LASTEXITCODE) { exit $LASTEXITCODE }
    exit 1
}
